#include "base/clock.h"

#include "base/common.h"

#include <sched.h>
#include <time.h>

/* Yielding is a system call, which an answer from the next core would outrun. */
static const double SPIN_S = 1e-5, YIELD_S = 1e-3, LONGEST_SLEEP_S = 4e-3;

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void pause_since(double start_s)
{
    double waited_s = clock_seconds() - start_s;
    if (waited_s >= 0 && waited_s < SPIN_S)
        return;
    if (waited_s < YIELD_S) {
        sched_yield();
        return;
    }
    struct timespec nap = {.tv_nsec = (long)(1e9 * MIN(waited_s / 32, LONGEST_SLEEP_S))};
    nanosleep(&nap, NULL);
}
