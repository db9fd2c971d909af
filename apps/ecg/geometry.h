/* A user's own heart and body, with the times at which the heart's surface fires. */
#ifndef YOKE_ECG_GEOMETRY_H
#define YOKE_ECG_GEOMETRY_H

#include "common/flags.h"
#include "ecg/model.h"

enum units { GUESS_UNITS, METRES, CENTIMETRES, MILLIMETRES };

struct geometry {
    const char *folder; /* supplies, by ECGSIM's names, what is not named below */
    const char *torso, *heart, *electrodes, *activation, *recovery;
    text_list lungs, cavities;
    int units;
};

bool geometry_is_given(const struct geometry *geometry);

/* Sets the model's body, heart and activity, given its settings. */
bool geometry_load(struct arena *arena, struct geometry files, double spacing, struct model *model,
                   struct yoke_status *status);

/* fill.c: fills the body's heart with cells, and gives each the times of the surface around it. */
bool fill_heart(struct arena *arena, const double *activation, const double *recovery,
                double spacing, struct model *model, struct yoke_status *status);

#endif
