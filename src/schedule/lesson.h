/* What a finished plan teaches: each device's speed, and how far to trust the next prediction.
 * Pure. */
#ifndef YOKE_SCHEDULE_LESSON_H
#define YOKE_SCHEDULE_LESSON_H

#include "schedule/plan.h"

/* One device on one loop. */
struct speed {
    double unit_s;   /* for a unit of work, on one thread of home's or a whole worker; 0 until
                        measured */
    double fill;     /* as in device_model */
    double surprise; /* by how many doublings its last launch was slower than predicted */
    long launches;
};

/* `speeds` is by device, and an average iteration has `work` units. It also takes the speeds out of
 * the plan's timings, so that forecast_learn can have them. */
void learn_speeds(struct plan *plan, struct speed *const *speeds, double work);

/* How far the workers' first chunks were from their predicted times, as a fraction: the mean and
 * the worst. Returns false if none was predicted. */
bool plan_errors(const struct plan *plan, double *mean, double *worst);

/* The window for the next launch. It opens at once after an error, and closes slowly. */
double window_after(double window, double error);

#endif
