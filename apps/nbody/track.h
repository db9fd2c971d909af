/* Evenly spaced samples of a run, however long it goes on: when there are too many, every other
 * one is dropped. So they do not depend on where the run is meant to end. */
#ifndef YOKE_NBODY_TRACK_H
#define YOKE_NBODY_TRACK_H

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

struct track {
    int64_t count, stride; /* in steps */
    int most, width;
    double *samples; /* each is a time and then `width` values */
};

struct track track_new(struct arena *arena, int most, int width);

/* If a sample is due at this step, or it is the last, returns room for its values; else null. */
double *track_offer(struct track *track, int64_t step, double time, bool is_last);

static inline double *track_sample(const struct track *track, int64_t index)
{
    return track->samples + index * (1 + track->width);
}

#endif
