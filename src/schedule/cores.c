#include "schedule/cores.h"

#include "base/common.h"

static void divide_host(const struct seat *seats, int count, int first, int *threads)
{
    cpu_set_t all;
    CPU_ZERO(&all);
    int quota = 0, waiting = 0;
    for (int rank = first; rank < count; rank++) {
        if (seats[rank].host == seats[first].host) {
            CPU_OR(&all, &all, &seats[rank].cores);
            quota = MAX(quota, seats[rank].quota);
            waiting++;
        }
    }
    int spare = MIN(CPU_COUNT(&all), quota);
    for (int rank = first; rank < count; rank++) {
        if (seats[rank].host != seats[first].host)
            continue;
        int fair = rank == 0 ? spare : (spare + waiting - 1) / waiting;
        threads[rank] = MIN(MIN(seats[rank].threads, CPU_COUNT(&seats[rank].cores)), fair);
        spare -= threads[rank];
        waiting--;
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
