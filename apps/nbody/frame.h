/* The unit of length in which pairs are summed.
 *
 * A pair's 1/r starts from a guess in single precision, so r² has to be within that range whatever
 * the user's units are. Lengths are therefore scaled by a power of two, which rounds nothing. */
#ifndef YOKE_NBODY_FRAME_H
#define YOKE_NBODY_FRAME_H

#include "nbody/bodies.h"

struct frame {
    double scale;

    /* Scaled, and never quite zero, so that a body's pull on itself is 0 with no test. */
    double softening_squared;
};

/* For the bodies as they are, and as they will be after coasting for `time`. */
struct frame frame_for(const struct bodies *bodies, double softening, double time);

#endif
