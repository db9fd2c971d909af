/* Accelerations and energy in the user's units, by direct sums or by the tree. */
#ifndef YOKE_NBODY_GRAVITY_H
#define YOKE_NBODY_GRAVITY_H

#include "nbody/bodies.h"
#include "nbody/model.h"

struct gravity {
    const struct model *model;
    const struct bodies *bodies;
    struct tree_sums *tree; /* null unless the method is TREE */
    struct vectors scaled;
    double *depth;
};

struct gravity gravity_new(struct arena *arena, const struct model *model,
                           const struct bodies *bodies);
void gravity_free(struct gravity *gravity);

void gravity_accelerations(struct gravity *gravity, struct vectors acceleration);

/* Kinetic and potential. */
double gravity_energy(struct gravity *gravity);

/* Whether the energy is a sum over all pairs, rather than the tree's estimate. */
bool gravity_energy_is_exact(const struct gravity *gravity);

#endif
