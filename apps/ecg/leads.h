/* The 12-lead ECG, at a sample a millisecond. */
#ifndef YOKE_ECG_LEADS_H
#define YOKE_ECG_LEADS_H

#include "ecg/model.h"

enum lead { LEAD_I, LEAD_II, LEAD_III, LEAD_AVR, LEAD_AVL, LEAD_AVF, LEAD_V1, LEADS = LEAD_V1 + 6 };

extern const char *const LEAD_NAMES[LEADS];

struct leads {
    int samples;
    float *mv[LEADS];
};

struct record {
    struct leads whole;
    struct leads of[SOURCES]; /* the atria's and the ventricles' parts, which add up to that */
};

struct record record_leads(struct arena *arena, const struct model *model);

#endif
