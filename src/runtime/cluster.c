#include "runtime/cluster.h"

#include "base/clock.h"
#include "base/common.h"
#include "base/cores.h"
#include "runtime/admission.h"
#include "runtime/gpus.h"
#include "runtime/launcher.h"
#include "runtime/runtime.h"
#include "runtime/seating.h"
#include "runtime/signals.h"
#include "topology/job.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const struct yoke_transport *transport;

/* Defined if the program links MPI, even statically. */
int PMPI_Init(int *argc, char ***argv) __attribute__((weak));

static uint32_t find_named_devices(void)
{
    return runtime.settings.named_count ? inventory_matches(gpus_inventory(), &runtime.settings)
                                        : 0;
}

/* Only rank 0 fails, or the launcher might end it before it had said why. */
static _Noreturn void give_up(int exit_status)
{
    cluster_leave();
    _exit(runtime.rank == 0 ? exit_status : 0);
}

static void check_named_devices(uint32_t matches)
{
    struct yoke_status status;
    if (!runtime.settings.named_count ||
        inventory_check(gpus_inventory(), &runtime.settings, matches, &status))
        return;
    if (runtime.rank == 0)
        say("%s", status.message);
    give_up(EXIT_MISUSE);
}

static struct greeting own_greeting(void)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    struct greeting greeting = {.seat = {.host = hash_text(host), .quota = runtime.quota},
                                .visible_gpus = hash_text(getenv("CUDA_VISIBLE_DEVICES")),
                                .isa_cap = runtime.settings.isa_cap,
                                .named_devices = find_named_devices()};
    cores_allowed(&greeting.seat.cores);
    const struct entry *entry;
    for (int number = 1; (entry = registry_entry(number)); number++)
        greeting.seat.threads =
            entry->loop ? entry->loop->team->default_threads() : greeting.seat.threads;
    return greeting;
}

/* MPI's threads must not take the program's signals, nor its handlers report the program's crash.
 */
static bool start_transport(int expected_size, struct yoke_status *status)
{
    struct signal_state signals;
    sigset_t all, before;
    sigfillset(&all);
    signals_note_libraries();
    signals_save(&signals);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int size = 0;
    const struct yoke_transport *loaded =
        transport_load(&runtime.settings, getenv("PMI_SIZE") && !getenv("PMIX_RANK"), status);
    transport = loaded && loaded->start(&runtime.rank, &size, status) ? loaded : NULL;
    signals_restore(&signals);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (transport && size != expected_size) {
        status_fail(status,
                    "the launcher started %d ranks, but %s sees %d; use that MPI's own launcher",
                    expected_size, transport->name, size);
        cluster_leave();
    }
    return transport;
}

static void meet(int size)
{
    struct scratch memory = {0};
    struct greeting own = own_greeting(),
                    *all = (struct greeting *)cluster_reserve(&memory, (size_t)size * sizeof own);
    transport->gather(&own, all, sizeof own);
    int turn = 0, neighbours = 0;
    for (int rank = 0; rank < size; rank++) {
        bool same_gpus =
            all[rank].seat.host == own.seat.host && all[rank].visible_gpus == own.visible_gpus;
        turn += same_gpus && rank < runtime.rank;
        neighbours += same_gpus;
        own.named_devices |= all[rank].named_devices;
    }
    gpus_set_turn(turn, neighbours);
    check_named_devices(own.named_devices);
    seat_ranks(transport, all, size);
    free(memory.bytes);
}

/* Ranks that stay apart still divide their host's GPUs, and each writes its own report. */
static void stay_apart(void)
{
    struct job job;
    if (job_read(&job) && job.local_rank < job.local_size && !getenv("CUDA_VISIBLE_DEVICES"))
        gpus_set_turn(job.local_rank, job.local_size);
    char *paths[] = {runtime.settings.report, runtime.settings.trace};
    for (int i = 0; i < COUNT(paths) && launcher_rank(); i++)
        if (*paths[i])
            snprintf(paths[i] + strlen(paths[i]), PATH_MAX - strlen(paths[i]), ".%d",
                     launcher_rank());
    check_named_devices(find_named_devices());
}

/* On one host rank 0 fails alike, says so, and runs alone. On several it may be waiting. */
static _Noreturn void stand_down(const struct yoke_status *status)
{
    struct job job;
    char host[HOST_NAME_MAX + 1] = "";
    if (!job_read(&job) || job.local_size == job.size || job.local_rank != 0)
        _exit(0);
    gethostname(host, sizeof host - 1);
    say("%s (rank %d) cannot join: %s", host, job.rank, status->message);
    _exit(EXIT_FAILURE);
}

void cluster_join(void)
{
    int size = launcher_size();
    if (size < 2 || !runtime.settings.cluster || PMPI_Init || dlsym(RTLD_DEFAULT, "MPI_Init")) {
        stay_apart();
        return;
    }
    struct yoke_status status;
    if (start_transport(size, &status)) {
        if (!admit_ranks(transport, size))
            give_up(EXIT_FAILURE);
        meet(size);
        if (runtime.rank != 0)
            serve(transport);
    } else if (launcher_rank() != 0) {
        stand_down(&status);
    } else {
        say("warning: rank 0 runs alone: %s", status.message);
        check_named_devices(find_named_devices());
    }
    launcher_hide();
}

void cluster_leave(void)
{
    if (transport)
        transport->stop();
    transport = NULL;
}

void cluster_abort(int exit_status)
{
    if (transport)
        transport->abort(exit_status);
}

void cluster_await_sent(int rank)
{
    for (double start_s = 0; !transport->sent(rank);)
        pause_since(start_s = start_s ? start_s : clock_seconds());
}

char *cluster_reserve(struct scratch *scratch, size_t bytes)
{
    if (scratch_reserve(scratch, bytes))
        return scratch->bytes;
    say("rank %d is out of memory for a message of %zu bytes", runtime.rank, bytes);
    cluster_abort(EXIT_FAILURE);
    _exit(EXIT_FAILURE);
}
