/* A simulation under way. */
#ifndef YOKE_NBODY_RUN_H
#define YOKE_NBODY_RUN_H

#include "nbody/gravity.h"
#include "nbody/hermite.h"
#include "nbody/track.h"

/* The plot follows the bodies of this many rows. */
enum { MOST_ORBITS = 12 };

/* Its parts point at each other, so it stays where run_prepare found it. */
struct run {
    struct model model;
    struct bodies bodies;
    uint64_t origin; /* a hash of the bodies at the start */
    int64_t step;    /* whole steps of dt so far */
    double time, until, energy_start;
    struct track orbits, energies; /* x and y of each body that is followed; the energy */

    struct gravity gravity;
    struct hermite hermite;
    struct vectors acceleration; /* the leapfrog's, which follows from the positions */
    bool has_acceleration;
};

/* Makes room for the rest, given `model` and the counts in `bodies`. */
void run_prepare(struct arena *arena, struct run *run);
void run_free(struct run *run);

/* At time 0. */
void run_start(struct run *run);

/* Moves the bodies by `dt`. The caller keeps `step` and `time`. */
bool run_advance(struct run *run, double dt, struct yoke_status *status);

void run_sample(struct run *run, bool is_last);

uint64_t origin_of(const struct bodies *bodies);

#endif
