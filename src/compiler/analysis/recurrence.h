/* Finds short inner loops that only work on their own variables until a test fails, as in Newton's
 * method. Latency is their limit, and registers limit how many vectors can hide it. So each vector
 * takes a whole trip in turn, and only then are they tested together. */
#ifndef YOKE_ANALYSIS_RECURRENCE_H
#define YOKE_ANALYSIS_RECURRENCE_H

#include "compiler/analysis/variance.h"

bool is_recurrence(const struct variance *variance, const struct stmt *loop);

/* Whether there are inner loops, and all are such. */
bool has_only_recurrences(struct kernel *kernel, const struct variance *variance);

#endif
