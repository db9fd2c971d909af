#include "runtime/gpu.h"

#include "base/clock.h"
#include "base/common.h"
#include "runtime/drivers.h"

#include <stdlib.h>

/* First guesses, for a card on PCI Express. */
static const double CHUNK_S = 1e-4, BYTE_S = 2e-10, PACKING_BYTE_S = 1e-10;

static void drop(struct gpu *gpu, const char *doing)
{
    const struct offer *offer = gpu->offer;
    if (!atomic_exchange(&gpu->worker.lost, true))
        say("warning: %s:%d (%s) failed to %s, and the run goes on without it: %s",
            offer->backend->name, offer->index, offer->info.name, doing, gpu->status.message);
}

static void build(struct gpu *gpu)
{
    const struct yoke_backend *backend = gpu->offer->backend;
    if (!gpu->device && !(gpu->device = backend->open(gpu->offer->index, &gpu->status)))
        drop(gpu, "start");
    else if (!(gpu->built = backend->build(gpu->device, gpu->source, &gpu->status)))
        drop(gpu, "build a kernel");
}

static void obey(void *argument)
{
    struct gpu *gpu = argument;
    if (gpu->errand) {
        if (!gpu_run_errand(gpu, gpu->errand))
            drop(gpu, "copy data");
    } else if (!gpu->task) {
        build(gpu);
    } else if (!gpu_run_task(gpu, gpu->task)) {
        drop(gpu, "run a kernel");
    }
}

static void *take_orders(void *argument)
{
    struct gpu *gpu = argument;
    for (;;) {
        while (sem_wait(&gpu->ordered) != 0)
            ;
        if (!drivers_use(obey, gpu, !gpu->task && !gpu->errand))
            gpu->worker.lost = true;
        atomic_store(&gpu->busy, false);
    }
    return NULL;
}

static void order(struct gpu *gpu, struct task *task, struct errand *errand)
{
    gpu->task = task;
    gpu->errand = errand;
    atomic_store(&gpu->busy, true);
    sem_post(&gpu->ordered);
}

static void start_build(struct gpu *gpu, const struct yoke_loop *loop, struct pairing *pairing)
{
    if (!gpu->has_thread && !(gpu->has_thread = start_quiet_thread(take_orders, gpu))) {
        status_fail(&gpu->status, "no thread could be made for it");
        drop(gpu, "start");
        return;
    }
    gpu->source = loop->sources[gpu->offer->backend->language];
    gpu->building = pairing;
    pairing->readiness = NOT_YET;
    order(gpu, NULL, NULL);
}

static bool prepare(struct worker *worker, const struct yoke_loop *loop, struct pairing *pairing,
                    bool worth_waiting)
{
    struct gpu *gpu = (struct gpu *)worker;
    if (atomic_load(&gpu->busy))
        return false;
    if (gpu->building) {
        gpu->building->kernel = gpu->built;
        gpu->building->readiness = READY;
        gpu->building = NULL;
    }
    if (gpu->worker.lost || (loop->needs & ~gpu->offer->info.offers))
        pairing->readiness = NEVER;
    if (pairing->readiness == NOT_ASKED && worth_waiting)
        start_build(gpu, loop, pairing);
    return pairing->readiness == READY;
}

static void start(struct worker *worker, struct task *task)
{
    order((struct gpu *)worker, task, NULL);
}

static bool finished(struct worker *worker, struct task *task)
{
    (void)task;
    return !atomic_load(&((struct gpu *)worker)->busy);
}

static bool reaches(const struct worker *worker, const struct worker *from)
{
    const struct gpu *gpu = (const struct gpu *)worker;
    for (int i = 0; i < gpu->peer_count && !gpu->shuns_peers; i++)
        if (&gpu->peers[i]->worker == from)
            return true;
    return false;
}

static void start_errand(struct worker *worker, struct errand *errand)
{
    for (double start_s = clock_seconds(); !finished(worker, NULL);)
        pause_since(start_s);
    errand->failed = true; /* unless the driver can still be used */
    order((struct gpu *)worker, NULL, errand);
}

static bool finished_errand(struct worker *worker, struct errand *errand)
{
    (void)errand;
    return finished(worker, NULL);
}

struct gpu *gpu_new(const struct offer *offer, int device)
{
    static const struct worker_calls CALLS = {prepare, start,        finished,
                                              reaches, start_errand, finished_errand};
    struct gpu *gpu = calloc(1, sizeof *gpu);
    if (gpu) {
        gpu->worker =
            (struct worker){&CALLS,
                            device,
                            0,
                            CHUNK_S,
                            BYTE_S,
                            PACKING_BYTE_S,
                            .identity = hash_text(offer->info.name) +
                                        hash_text(offer->backend->name) + (uint64_t)offer->index};
        gpu->offer = offer;
        sem_init(&gpu->ordered, 0, 0);
    }
    return gpu;
}
