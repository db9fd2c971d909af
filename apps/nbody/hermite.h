/* The fourth-order Hermite scheme with block time steps (Makino and Aarseth, 1992).
 *
 * A body of level L takes steps of dt / 2^L, so all are level again after each dt. */
#ifndef YOKE_NBODY_HERMITE_H
#define YOKE_NBODY_HERMITE_H

#include "common/progress.h"
#include "nbody/frame.h"
#include "nbody/model.h"
#include "nbody/sums.h"

/* Times within a step of dt are then exact in a double. */
enum { DEEPEST_LEVEL = 50 };

struct hermite {
    const struct model *model;
    struct bodies *bodies;

    /* With the bodies, these are all that lasts from one dt to the next. */
    struct pulls pulls;
    int32_t *level;
    int64_t *steps, blocks; /* taken by each body, and by any */

    struct frame frame;
    struct forecast forecast;
    double negligible_length;
    int *order, *spare; /* deepest level first, so the bodies that are due are a prefix */
    struct motion targets;
    struct pulls fresh, parts;

    /* The part of the whole run that is done before this dt, and that this dt is. */
    struct progress *progress;
    double done_before, share;
};

struct hermite hermite_new(struct arena *arena, const struct model *model, struct bodies *bodies);

/* Finds the first pulls and levels. */
void hermite_start(struct hermite *hermite);

/* Returns -1, or a body that needs a shorter step than the deepest level's. */
int hermite_advance(struct hermite *hermite, double dt);

/* The part of all bodies' steps that the busiest tenth of them took. */
double hermite_busiest_share(const struct hermite *hermite);

#endif
