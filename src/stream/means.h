/* Finds out what this rank offers to a stream. */
#ifndef YOKE_STREAM_MEANS_H
#define YOKE_STREAM_MEANS_H

#include "stream/capacity.h"
#include "stream/graph.h"

/* Looking for GPUs is slow, so it does that only if a stage needs one. */
struct means own_means(const struct graph *graph);

#endif
