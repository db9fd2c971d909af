#include "base/clock.h"

#include "base/common.h"

#include <sched.h>
#include <time.h>

/* Yielding is a system call, which an answer from the next core would outrun. */
static const double SPIN_S = 1e-5, YIELD_S = 1e-3, LONGEST_SLEEP_S = 4e-3;

/* A yield may hand a busy neighbour its whole time slice, while a sleeper gets its core back at
 * once. So two slow yields within this long make a thread spin and sleep instead, for as long
 * again. */
static const double SLOW_YIELD_S = 1e-3, CROWDED_S = 1, CROWDED_SPIN_S = 1e-4,
                    SHORTEST_SLEEP_S = 1e-6;

static _Thread_local double slow_yield_at_s = -1e9, crowded_until_s;

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void yield(double now_s)
{
    sched_yield();
    if (clock_seconds() - now_s < SLOW_YIELD_S)
        return;
    if (now_s < MAX(slow_yield_at_s, crowded_until_s) + CROWDED_S)
        crowded_until_s = now_s + CROWDED_S;
    slow_yield_at_s = now_s;
}

void pause_since(double start_s)
{
    double now_s = clock_seconds(), waited_s = now_s - start_s;
    bool is_crowded = now_s < crowded_until_s;
    if (waited_s >= 0 && waited_s < (is_crowded ? CROWDED_SPIN_S : SPIN_S))
        return;
    if (waited_s < YIELD_S && !is_crowded) {
        yield(now_s);
        return;
    }
    double nap_s = MIN(MAX(waited_s / 32, SHORTEST_SLEEP_S), LONGEST_SLEEP_S);
    struct timespec nap = {.tv_nsec = (long)(1e9 * nap_s)};
    nanosleep(&nap, NULL);
}
