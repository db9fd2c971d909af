/* What a rank offers to a stream, and whether it has room for one more item. Pure. */
#ifndef YOKE_STREAM_CAPACITY_H
#define YOKE_STREAM_CAPACITY_H

#include "schedule/cores.h"

#include <stdbool.h>
#include <stdint.h>
#include <yoke/stream.h>

/* What one rank offers. */
struct means {
    struct seat seat; /* its `threads` are OMP_NUM_THREADS, or 0 */
    char host[64];
    int cores, gpus; /* the second is NONE if they were not looked for */
    uint64_t memory;

    /* The rest is rank 0's reckoning. */
    int slots;             /* its part of its host's cores; 0 if it takes no part */
    uint64_t memory_share; /* likewise */
    double byte_s;         /* of its link with rank 0 */
    bool lost;
};

void divide_means(struct means *means, int count);
bool means_meet(const struct means *means, const struct yoke_needs *needs);

/* The sum of the needs of the items that a rank has in hand. An idle rank has room for any. */
struct load {
    int tasks, cores, gpus;
    uint64_t memory;
};
void load_add(struct load *load, const struct yoke_needs *needs, int sign);

/* `depth` is 1 to run it now, or more to have it wait there. */
bool load_has_room(const struct load *load, const struct means *means,
                   const struct yoke_needs *needs, int depth);

#endif
