#include "schedule/cores.h"

#include "base/common.h"

static int usable_threads(const struct seat *seat)
{
    return MIN(seat->threads, CPU_COUNT(&seat->cores));
}

static void divide_host(const struct seat *seats, int count, int first, int *threads)
{
    cpu_set_t all;
    CPU_ZERO(&all);
    int quota = 0, wanted = 0;
    for (int rank = first; rank < count; rank++) {
        if (seats[rank].host == seats[first].host) {
            CPU_OR(&all, &all, &seats[rank].cores);
            quota = MAX(quota, seats[rank].quota);
            wanted += usable_threads(&seats[rank]);
            threads[rank] = 0;
        }
    }
    int spare = MIN(MIN(CPU_COUNT(&all), quota), wanted);
    if (first == 0)
        spare -= threads[0] = MIN(usable_threads(&seats[0]), spare);

    /* Dealt one at a time, so that what one rank cannot use goes to those that can. */
    for (int rank = first; spare > 0; rank = rank + 1 < count ? rank + 1 : first) {
        if (seats[rank].host == seats[first].host && threads[rank] < usable_threads(&seats[rank])) {
            threads[rank]++;
            spare--;
        }
    }
}

void divide_cores(const struct seat *seats, int count, int *threads)
{
    for (int rank = 0; rank < count; rank++)
        threads[rank] = -1;
    for (int rank = 0; rank < count; rank++)
        if (threads[rank] < 0)
            divide_host(seats, count, rank, threads);
}
