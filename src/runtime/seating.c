#include "runtime/seating.h"

#include "base/clock.h"
#include "base/common.h"
#include "runtime/cluster.h"
#include "runtime/gauge.h"
#include "runtime/ranks.h"
#include "runtime/runtime.h"

#include <stdlib.h>
#include <unistd.h>

static void warn_if_bound(const struct greeting *all, int size)
{
    int neighbours = 0;
    for (int rank = 0; rank < size; rank++)
        neighbours += all[rank].seat.host == all[0].seat.host;
    const char *threads = getenv("OMP_NUM_THREADS");
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    if (CPU_COUNT(&all[0].seat.cores) == 1 && neighbours < MIN(cores, runtime.quota) &&
        !(threads && strtol(threads, NULL, 10) == 1))
        say("warning: the launcher bound rank 0 to one of %ld cores; use 'yoke run', or mpirun's "
            "'--bind-to none'",
            cores);
}

static void add_ranks(const struct yoke_transport *transport, const struct greeting *all, int size)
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
static void gauge_hosts(const struct yoke_transport *transport, const struct greeting *all,
                        int size)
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
static void gauge_neighbours(const struct yoke_transport *transport, const struct greeting *all,
                             int size)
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

void seat_ranks(const struct yoke_transport *transport, const struct greeting *all, int size)
{
    if (runtime.rank == 0) {
        warn_if_bound(all, size);
        add_ranks(transport, all, size);
        gauge_hosts(transport, all, size);
    } else if (first_on_host(all, runtime.rank) == runtime.rank) {
        gauge_echo(transport);
    }
    gauge_neighbours(transport, all, size);
}
