#include "runtime/cluster.h"

#include "base/clock.h"
#include "base/common.h"
#include "base/cores.h"
#include "runtime/admission.h"
#include "runtime/gauge.h"
#include "runtime/gpus.h"
#include "runtime/ranks.h"
#include "runtime/runtime.h"
#include "runtime/signals.h"
#include "schedule/cores.h"
#include "topology/job.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* What each rank tells the others as it joins. */
struct greeting {
    struct seat seat;
    uint64_t visible_gpus, isa_cap;
    uint32_t named_devices; /* see inventory_matches */
};

static const struct launcher {
    const char *size, *rank;
} LAUNCHERS[] = {
    {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
    {"PMI_SIZE", "PMI_RANK"},
    {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"},
};

static const struct yoke_transport *transport;

/* Defined if the program links MPI, even statically. */
int PMPI_Init(int *argc, char ***argv) __attribute__((weak));

static int number_in(const char *variable)
{
    const char *value = getenv(variable);
    long number = value ? strtol(value, NULL, 10) : 0;
    return (int)MIN(MAX(number, 0), INT_MAX);
}

static const struct launcher *find_launcher(void)
{
    for (int i = 0; i < COUNT(LAUNCHERS); i++)
        if (getenv(LAUNCHERS[i].size))
            return &LAUNCHERS[i];
    return &LAUNCHERS[0];
}

int launcher_rank(void)
{
    return number_in(find_launcher()->rank);
}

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

/* A program that rank 0 starts is no part of this job, even if it uses MPI. */
static void hide_launcher(void)
{
    static const char *const PREFIXES[] = {"OMPI_", "PMIX_", "PMI_"};
    for (int i = 0; environ[i]; i++) {
        for (int p = 0; p < COUNT(PREFIXES) && environ[i]; p++) {
            char *name = starts_with(environ[i], PREFIXES[p])
                             ? strndup(environ[i], strcspn(environ[i], "="))
                             : NULL;
            if (name && !starts_with(name, "OMPI_ALLOW_") && strchr(environ[i], '=') &&
                unsetenv(name) == 0)
                p = -1; /* the next variable has moved up */
            free(name);
        }
    }
    unsetenv("SLURM_STEP_NUM_TASKS");
    job_hide();
}

static void warn_if_bound(const struct greeting *all, int size)
{
    int neighbours = 0;
    for (int rank = 0; rank < size; rank++)
        neighbours += all[rank].seat.host == all[0].seat.host;
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    if (CPU_COUNT(&all[0].seat.cores) == 1 && neighbours < MIN(cores, runtime.quota) &&
        number_in("OMP_NUM_THREADS") != 1)
        say("warning: the launcher bound rank 0 to one of %ld cores; use 'yoke run', or mpirun's "
            "'--bind-to none'",
            cores);
}

static void seat_ranks(const struct greeting *all, int size)
{
    struct scratch memory = {0};
    struct seat *seats =
        (struct seat *)cluster_reserve(&memory, (size_t)size * (sizeof *seats + sizeof(int)));
    int *threads = (int *)(seats + size);
    for (int rank = 0; rank < size; rank++)
        seats[rank] = all[rank].seat;
    divide_cores(seats, size, threads);
    for (int rank = 1; rank < size; rank++) {
        int own = runtime.settings.force_split ? MAX(threads[rank], 1) : threads[rank];
        ranks_add(transport, runtime.settings.use_cpu ? own : 0, seats[rank].host == seats[0].host,
                  seats[rank].host + all[rank].visible_gpus + all[rank].isa_cap);
    }
    free(memory.bytes);
}

static int first_on_host(const struct greeting *all, int rank)
{
    int first = 0;
    while (all[first].seat.host != all[rank].seat.host)
        first++;
    return first;
}

/* A link is taken to be no faster than its first guess. Hosts for which there is no time left
 * count as the last that was gauged. */
static void gauge_hosts(const struct greeting *all, int size)
{
    static const double ALLOWED_S = 1;
    double start_s = clock_seconds();
    struct link_cost cost = {0};
    for (int rank = 1; rank < size; rank++) {
        struct worker *worker = ranks_worker(rank - 1);
        int first = first_on_host(all, rank);
        worker->has_learnt = first != 0;
        if (first == rank) {
            cost = clock_seconds() - start_s < ALLOWED_S ? gauge_link(transport, rank) : cost;
            gauge_release(transport, rank);
            worker->chunk_s = MAX(worker->chunk_s, cost.round_trip_s);
            worker->byte_s = MAX(worker->byte_s, cost.byte_s);
        } else if (first) {
            worker->chunk_s = ranks_worker(first - 1)->chunk_s;
            worker->byte_s = ranks_worker(first - 1)->byte_s;
        }
    }
}

/* Some MPIs move a long reply only while its sender polls. With a task ahead, taking the reply
 * would then last until that was done too. The first neighbour stands for all. */
static void gauge_neighbours(const struct greeting *all, int size)
{
    int first = 1;
    while (first < size && all[first].seat.host != all[0].seat.host)
        first++;
    if (runtime.rank == first)
        gauge_be_pulled(transport);
    if (runtime.rank != 0 || first == size)
        return;
    bool pulls = gauge_pulls(transport, first) || runtime.settings.force_split;
    for (int rank = first; rank < size; rank++)
        ranks_worker(rank - 1)->takes_ahead = pulls && all[rank].seat.host == all[0].seat.host;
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
    if (runtime.rank == 0) {
        warn_if_bound(all, size);
        seat_ranks(all, size);
        gauge_hosts(all, size);
    } else if (first_on_host(all, runtime.rank) == runtime.rank) {
        gauge_echo(transport);
    }
    gauge_neighbours(all, size);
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
    const struct launcher *launcher = find_launcher();
    int size = number_in(launcher->size);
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
    hide_launcher();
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

char *cluster_reserve(struct scratch *scratch, size_t bytes)
{
    if (scratch_reserve(scratch, bytes))
        return scratch->bytes;
    say("rank %d is out of memory for a message of %zu bytes", runtime.rank, bytes);
    cluster_abort(EXIT_FAILURE);
    _exit(EXIT_FAILURE);
}
