/* Gives a launch of an uneven loop its predicted load, and learns from how long its chunks took. */
#ifndef YOKE_RUNTIME_PREDICT_H
#define YOKE_RUNTIME_PREDICT_H

#include "runtime/launch.h"
#include "schedule/forecast.h"

/* What one thread knows of one loop's load. */
struct foresight {
    struct forecast forecast;
    struct yoke_range range; /* of the launch in hand */
    struct yoke_sample *samples;
    int sample_count, sample_capacity; /* the count is of those that await their launch */
    double cost_unit;                  /* from a sample's cost to the nest's work; 0 until known */
    double work;                       /* of an average iteration, as last predicted; or 0 */
    double unlearnt_s;                 /* of launches since the last lesson */
    struct timing *timings;            /* for a team's threads to fill */
    int timing_capacity;
};

struct foresight *foresight_of(struct notes *notes); /* null if memory ran out */

/* Sets the launch's `load` and `work` and, if it is to be learnt from, its `foresight`. */
void predict_load(struct launch *launch);

/* Room for the timings of a launch that has a foresight. */
struct timing *predict_timings(const struct launch *launch, int count);

/* Returns how far the prediction was off, as a fraction. */
double predict_learn(const struct launch *launch, struct timing *timings, int count, int takers);

#endif
