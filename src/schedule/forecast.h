/* Predicts a launch's load, from the costs of sample iterations or from the times of earlier
 * launches, whichever has lately been nearer the truth. Pure: costs and times are inputs. */
#ifndef YOKE_SCHEDULE_FORECAST_H
#define YOKE_SCHEDULE_FORECAST_H

#include "schedule/load.h"

#include <stdbool.h>

/* What a chunk took. Those of one launch are in one unit, whoever ran them. */
struct timing {
    struct yoke_range range;
    double seconds;
    int device;
};

/* History is the places, as fractions of the range, that cut the last launch into equal loads.
 * Where those have been moving steadily, they are expected to go on. A zeroed one is new. */
struct forecast {
    struct load by_costs, by_history; /* even where nothing is known */
    double costs_error, history_error;
    int cuts;
    double *places, *moves;
    double momentum; /* how much of the last move is expected again; negative if it was noise */
    double moved;    /* the size of that move */
};

enum { MOST_SAMPLES = 1 << 17 };

/* Chooses `count` iterations, one from each equal part of the range. */
void forecast_pick(struct yoke_sample *samples, int count, struct yoke_range range);

/* Takes their costs, in any unit, and returns the mean. One below zero, or no number, counts as 0.
 */
double forecast_take_costs(struct forecast *forecast, const struct yoke_sample *samples, int count,
                           struct yoke_range range);

/* It stays good until the next call that changes the forecast. */
const struct load *forecast_load(struct forecast *forecast, struct yoke_range range);

/* Learns from chunks of a launch whose load was taken from forecast_load, and sorts them. They need
 * not cover it. `takers` is how many threads or devices share such launches. Returns the part of
 * the time that the prediction put in the wrong chunk. */
double forecast_learn(struct forecast *forecast, struct yoke_range range, struct timing *timings,
                      int count, int takers);

/* Takes over the places of an earlier run, if they make sense. */
void forecast_restore(struct forecast *forecast, const double *places, int cuts);

void forecast_free(struct forecast *forecast);

#endif
