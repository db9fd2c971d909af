/* The parallel loops: sums over pairs of bodies. Lengths are a frame's, and G is 1.
 *
 * One iteration makes each sum, in a fixed order, so no split can change it. */
#ifndef YOKE_NBODY_SUMS_H
#define YOKE_NBODY_SUMS_H

#include "nbody/bodies.h"

/* The first `massive` of the `count` bodies attract. */
void sum_directly(int count, int massive, const double *mass, struct vectors position,
                  double softening_squared, struct vectors acceleration);

/* The depth of the potential that each body gets from those before it. */
void sum_earlier_potentials(int count, const double *mass, struct vectors position,
                            double softening_squared, double *depth);

/* A body, or a cell of the tree as one mass. */
struct source {
    double position[AXES], mass;
};

/* Packs of bodies, each with a list of what attracts it: `listed[begin[pack]]` up to `end`. */
struct batch {
    int packs;
    const struct source *sources;
    int *listed, *begin, *end;
    struct vectors position;
    int *self; /* each body as a source */
    double softening_squared;
};

void sum_lists(struct batch batch, struct vectors acceleration);
void sum_list_potentials(struct batch batch, double *depth);

/* Calls `work` with each number below `count`, on this rank's threads. */
void for_each_on_threads(int count, void (*work)(void *context, int index), void *context);

struct motion {
    struct vectors position, velocity;
};

struct pulls {
    struct vectors acceleration, jerk;
};

/* Each body's state at its own time, from which to predict it at another. */
struct forecast {
    struct motion known, predicted; /* only predicted positions are scaled */
    struct pulls pulls;
    double *known_at; /* in units of `dt`, as `now` is */
    double now, dt, scale;
};

static inline void predict_along(const struct forecast *forecast, int k, int i, double t)
{
    double x = forecast->known.position.along[k][i], v = forecast->known.velocity.along[k][i];
    double a = forecast->pulls.acceleration.along[k][i], j = forecast->pulls.jerk.along[k][i];
    forecast->predicted.position.along[k][i] =
        (x + t * (v + t * (a * 0.5 + t * j * (1.0 / 6)))) * forecast->scale;
    forecast->predicted.velocity.along[k][i] = v + t * (a + t * j * 0.5);
}

static inline void predict_body(const struct forecast *forecast, int i)
{
    double t = (forecast->now - forecast->known_at[i]) * forecast->dt;
    predict_along(forecast, 0, i, t);
    predict_along(forecast, 1, i, t);
    predict_along(forecast, 2, i, t);
}

void predict_bodies(struct forecast forecast, int count);

/* The pull of `source_packs` packs of bodies on each of `count` others. */
struct encounter {
    int count, source_packs;
    struct motion targets, sources;
    const double *mass;
    double softening_squared;
};

void sum_pulls(struct encounter encounter, struct pulls pulls);

/* For too few targets to fill the lanes: leaves PACK partial sums for each. */
void sum_partial_pulls(struct encounter encounter, struct pulls parts);

#endif
