/* All that a heart's muscle did in a record. */
#ifndef YOKE_ECG_ACTIVITY_H
#define YOKE_ECG_ACTIVITY_H

#include "ecg/heart.h"
#include "ecg/pulse.h"

enum { MOST_PULSES = 50000000 };

struct pulses {
    LIST(struct pulse) list; /* in the order of their starts */
    double longest;
};

enum { OF_ATRIA, OF_VENTRICLES, SOURCES };

struct activity {
    struct pulses of[SOURCES];
};

void pulses_add(struct arena *arena, struct pulses *pulses, int cell,
                const struct properties *tissue, double start, double duration);

/* Sets the range that holds every pulse which is under way at some time from `from` to `to`. */
void pulses_during(const struct pulses *pulses, double from, double to, int *first, int *end);

/* excite.c: spreads excitation from the pacemakers, for the length of the record. */
bool excite(struct arena *arena, const struct heart *heart, const struct settings *settings,
            struct activity *activity, struct yoke_status *status);

#endif
