/* Divides each host's cores between its ranks, for launches that use more than one rank. */
#ifndef YOKE_SCHEDULE_CORES_H
#define YOKE_SCHEDULE_CORES_H

#include <sched.h>
#include <stdint.h>

struct seat {
    uint64_t host;
    cpu_set_t cores; /* its affinity mask */
    int quota;       /* its cgroup's, in cores */
    int threads;     /* that its OpenMP would use */
};

/* Rank 0 keeps all its threads, as they need no copy of the data. The others share the cores that
 * are left on their hosts, and may get none. Writes each rank's threads. */
void divide_cores(const struct seat *seats, int count, int *threads);

#endif
