/* What surrounds the heart: surfaces between conductivities, and the electrodes. */
#ifndef YOKE_ECG_BODY_H
#define YOKE_ECG_BODY_H

#include "ecg/settings.h"
#include "ecg/surface.h"

enum electrode { V1, V2, V3, V4, V5, V6, RIGHT_ARM, LEFT_ARM, LEFT_LEG, ELECTRODES };

struct boundary {
    struct surface surface;
    double jump; /* the conductivity inside less that outside, where the torso's is 1 */
};

struct body {
    LIST(struct boundary) boundaries; /* the torso is the first */
    struct surface heart;             /* where maps show its potentials */
    int electrodes[ELECTRODES];       /* nodes of the torso */
};

/* A surface with the torso's own conductivity inside parts nothing, and is left out. */
static inline void body_add(struct arena *arena, struct body *body, struct surface surface,
                            double conductivity)
{
    if (conductivity != 1)
        PUSH(arena, body->boundaries, {surface, conductivity - 1});
}

/* The built-in one, around the built-in heart. */
struct body body_build(struct arena *arena, const struct settings *settings);

#endif
