#include "nbody/frame.h"

#include <math.h>

/* Single precision holds the squares of lengths from 2^-63 to 2^63. */
static const double SCALED_EXTENT = 0x1p40, LEAST_SCALED_LENGTH = 0x1p-60;

struct frame frame_for(const struct bodies *bodies, double softening, double time)
{
    double extent = MAX(softening, 1 / LARGEST_VALUE);
    for (int k = 0; k < AXES; k++) {
        const double *position = bodies->position.along[k], *velocity = bodies->velocity.along[k];
        for (int i = 0; i < bodies->count; i++)
            extent = MAX(extent, fabs(position[i]) + fabs(velocity[i]) * time);
    }
    double scale = ldexp(SCALED_EXTENT, -ilogb(extent));
    double least = MAX(softening * scale, LEAST_SCALED_LENGTH);
    return (struct frame){scale, least * least};
}
