#include "topology/measure.h"

#include "base/clock.h"

#include <float.h>
#include <pthread.h>
#include <stdatomic.h>

enum { LARGE_BYTES = 64 << 20, LARGE_COPIES = 2, SMALL_BYTES = 4, SMALL_COPIES = 100, TRIES = 3 };

/* A back end wants one thread for each device. They take turns, so that no two copies compete. */
struct trial {
    struct machine *machine;
    const struct yoke_backend *backend;
    size_t bytes; /* a buffer is twice this: a half to send, and a half to receive */
    struct yoke_peer_place places[MOST_GPUS];
    atomic_int step; /* each GPU in turn opens, then each measures, then each releases */
    atomic_bool failed;
    struct yoke_status *status;
};

struct runner {
    struct trial *trial;
    int gpu;
    pthread_t thread;
};

/* Seconds for one copy, at best. The first try also pays for turning peer access on. */
static bool time_copies(struct trial *trial, int from, int to, size_t bytes, int copies,
                        double *best_s)
{
    const struct yoke_peer_place *own = &trial->places[to];
    *best_s = DBL_MAX;
    for (int attempt = 0; attempt < TRIES; attempt++) {
        double start_s = clock_seconds(), kernel_s = 0;
        for (int i = 0; i < copies; i++)
            if (!trial->backend->copy_peer(own->device, 0, own->buffer, trial->bytes,
                                           &trial->places[from], bytes, trial->status))
                return false;
        if (!trial->backend->wait(own->device, 0, &kernel_s, trial->status))
            return false;
        double each_s = (clock_seconds() - start_s) / copies;
        *best_s = MIN(*best_s, each_s);
    }
    return true;
}

static bool measure_into(struct trial *trial, int to)
{
    for (int from = 0; from < trial->machine->gpus; from++) {
        double large_s, small_s;
        if (from == to)
            continue;
        if (!time_copies(trial, from, to, trial->bytes, LARGE_COPIES, &large_s) ||
            !time_copies(trial, from, to, SMALL_BYTES, SMALL_COPIES, &small_s))
            return false;
        machine_give(trial->machine, METRIC_BANDWIDTH, from, to,
                     (double)trial->bytes / large_s / 1e9);
        machine_give(trial->machine, METRIC_LATENCY, from, to, small_s * 1e6);
    }
    return true;
}

static bool open_gpu(struct trial *trial, int gpu)
{
    struct yoke_peer_place *own = &trial->places[gpu];
    return (own->device = trial->backend->open(gpu, trial->status)) &&
           (own->buffer = trial->backend->allocate(own->device, 2 * trial->bytes, trial->status));
}

/* False if the trial has failed meanwhile. */
static bool await_step(struct trial *trial, int step)
{
    for (double start_s = clock_seconds(); trial->step < step && !trial->failed;)
        pause_since(start_s);
    return !trial->failed;
}

static void *take_part(void *argument)
{
    static bool (*const STAGES[])(struct trial *, int) = {open_gpu, measure_into};
    const struct runner *runner = argument;
    struct trial *trial = runner->trial;
    int gpus = trial->machine->gpus;
    for (int stage = 0; stage < COUNT(STAGES) && await_step(trial, stage * gpus + runner->gpu);
         stage++) {
        if (!STAGES[stage](trial, runner->gpu))
            trial->failed = true;
        trial->step++;
    }
    await_step(trial, COUNT(STAGES) * gpus);
    const struct yoke_peer_place *own = &trial->places[runner->gpu];
    if (own->buffer)
        trial->backend->release(own->device, own->buffer);
    return NULL;
}

bool machine_measure(struct machine *machine, const struct yoke_backend *backend,
                     const struct yoke_device_info *devices, struct yoke_status *status)
{
    struct trial trial = {
        .machine = machine, .backend = backend, .bytes = LARGE_BYTES, .status = status};
    for (int gpu = 0; gpu < machine->gpus; gpu++)
        trial.bytes = MIN(trial.bytes, devices[gpu].memory_bytes / 8);
    struct runner runners[MOST_GPUS];
    int started = 0;
    for (; started < machine->gpus; started++) {
        runners[started] = (struct runner){.trial = &trial, .gpu = started};
        if (pthread_create(&runners[started].thread, NULL, take_part, &runners[started]) != 0)
            break;
    }
    if (started < machine->gpus)
        trial.failed = true;
    for (int gpu = 0; gpu < started; gpu++)
        pthread_join(runners[gpu].thread, NULL);
    if (started < machine->gpus)
        return status_fail(status, "cannot start a thread for each GPU");
    return !trial.failed && machine_declare(machine, "measurement", machine->gpus, status);
}
