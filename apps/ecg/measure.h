/* Intervals and axes, read off the leads. The atria's waves and the ventricles' are read apart, so
 * that a P wave is found under a T wave too. */
#ifndef YOKE_ECG_MEASURE_H
#define YOKE_ECG_MEASURE_H

#include "ecg/leads.h"

/* What the record does not show is NAN. */
struct beat {
    double onset, pr, qrs, qt;
    double axis; /* degrees in the frontal plane, from the area of QRS */
};

struct measures {
    LIST(double) p_onsets;
    LIST(struct beat) beats;
    double rate; /* of the ventricles, a minute; with one beat, the sinus node's */
    double qtc;  /* of the first beat, by Bazett */
};

/* `sinus_rate` is NAN if there is no sinus node. */
struct measures measure(struct arena *arena, const struct record *record, double sinus_rate);

#endif
