/* A heart, what it did, and the body around it: all that leads and maps are worked out from. */
#ifndef YOKE_ECG_MODEL_H
#define YOKE_ECG_MODEL_H

#include "ecg/activity.h"
#include "ecg/conductor.h"

struct model {
    struct settings settings;
    struct heart heart;
    struct activity activity;
    struct body body;
    struct conductor conductor;
    struct faces *faces;
};

/* Current runs down the gradient of the membrane potential. So a cell's dipole along an axis, over
 * 4 pi, is this times the potential of the cell behind less that of the cell ahead. At a wall's
 * surface the cell stands in for its missing neighbour, and each face still counts once. */
static inline double dipole_scale(const struct model *model)
{
    double spacing = model->heart.lattice.spacing;
    return model->settings.body.cells * spacing * spacing / 2 / (4 * M_PI);
}

#endif
