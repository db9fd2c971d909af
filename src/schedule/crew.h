/* Shares a range between threads of equal speed, with no lock. Each starts with an equal part of
 * the predicted load and takes shrinking chunks from its front. One that has run out takes the far
 * half of the largest part that is left. No clock and no threads of its own. */
#ifndef YOKE_SCHEDULE_CREW_H
#define YOKE_SCHEDULE_CREW_H

#include "schedule/load.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>

/* What one thread has left: the first grain, and in the high half the end. */
struct berth {
    alignas(64) _Atomic uint64_t left;
};

/* The caller fills all of this. */
struct crew {
    struct yoke_range range;
    const struct load *load;
    long grain;
    double window;      /* the fraction of its part that a thread holds back from its first chunk */
    double least, most; /* of a chunk's load */
    int threads;
    struct berth *berths;
};

void crew_start(struct crew *crew);

/* Empty once nothing is left. `taken` counts this thread's chunks so far. */
struct yoke_range crew_take(struct crew *crew, int thread, int taken);

#endif
