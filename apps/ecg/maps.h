/* Potentials over the torso and the heart, against Wilson's central terminal. */
#ifndef YOKE_ECG_MAPS_H
#define YOKE_ECG_MAPS_H

#include "ecg/model.h"

enum { MOST_MAP_VALUES = 250000000 };

struct maps {
    int count, interval;    /* the first is at 0, and they are this many ms apart */
    int torso_nodes, nodes; /* any after the torso's are the heart's */
    float *mv;              /* [map][node] */
    int most_dipoles;       /* in any map */
    double dipoles;         /* in all */
};

/* Sets the sizes, and fails if they pass the limit. */
bool maps_plan(const struct body *body, int duration, int interval, bool with_heart,
               struct maps *maps, struct yoke_status *status);

void maps_compute(struct arena *arena, struct model *model, struct maps *maps);

/* When the muscle nearest each node of the heart's surface first fired, or -1 if it never did. */
float *maps_activation(struct arena *arena, const struct model *model);

#endif
