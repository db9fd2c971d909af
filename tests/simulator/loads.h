/* The true costs of a simulated loop's iterations. */
#ifndef YOKE_SIMULATOR_LOADS_H
#define YOKE_SIMULATOR_LOADS_H

#include <yoke/call.h>

enum load_kind { TRIANGULAR, HEAVY_TAILED, DRIFTING_PEAK, SPARSE_ROWS, LOAD_KINDS };

extern const char *const LOAD_NAMES[LOAD_KINDS];

enum { BLOCKS = 1 << 13, PERIOD = 1 << 16 };

/* An iteration costs its block's factor times an entry of a table that repeats, so any range's cost
 * takes the same time to find. The mean is about 1. */
struct truth {
    long iterations;
    double factors[BLOCKS], block_sums[BLOCKS + 1], table_sums[PERIOD + 1];
};

/* The peak moves by a fifth of its width in each launch. The others stay as they are. */
void truth_make(struct truth *truth, enum load_kind kind, long iterations, int launch);

double truth_of(const struct truth *truth, struct yoke_range range);

#endif
