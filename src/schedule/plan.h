/* Cuts one launch into a share per device. Pure: no clock, no device, no MPI.
 *
 * Shares lie side by side, sized so that all devices finish together. A device takes most of its
 * share at once. The rest is the dynamic window: its owner takes it in shrinking chunks, and a
 * device that has run out may take the far end of it. */
#ifndef YOKE_SCHEDULE_PLAN_H
#define YOKE_SCHEDULE_PLAN_H

#include "base/settings.h"

/* The device that holds the data, and whose threads take small chunks themselves. */
enum { HOME = 0 };

struct device_model {
    double iteration_s; /* includes moving an iteration's own data; 0 if it can take no work */
    double start_s;     /* to move the data that all iterations need */
    double chunk_s;     /* for each chunk, however small */
    double burden_s;    /* of home's time, for each iteration that this device takes */
};

struct share {
    struct yoke_range left; /* not handed out yet */
    double free_at_s;       /* when what has been should be done */
    long chunks, last_chunk;
    double recent_s; /* an iteration of its latest chunk took this long, on one thread; or 0 */
};

/* The caller fills all of this, and may update the models, `poll_s` and `recent_s` as it learns. */
struct plan {
    enum schedule_kind kind;
    uint64_t *random; /* if set, cuts fall at random and the models say only who takes part */
    struct yoke_range range;
    long grain;    /* cuts fall on multiples of this */
    double window; /* the fraction of each share that is held back */
    double poll_s; /* the longest that one of home's chunks should take */
    int threads;   /* of home */
    bool blind;    /* home's speed is a guess, so it starts alone */

    int count;
    struct device_model *models;
    struct share *shares;
};

/* Returns how many devices other than home got a share. */
int plan_start(struct plan *plan);

/* The next chunk for an idle device; empty if it should stay idle for now. */
struct yoke_range plan_take(struct plan *plan, int device, double now_s);

/* A device has failed. Returns the rest of its share, which the caller must run. */
struct yoke_range plan_retire(struct plan *plan, int device);

/* Gives iterations that a failed device left to one whose share is empty. Returns false if that one
 * takes no work. */
bool plan_adopt(struct plan *plan, int device, struct yoke_range range);

/* The window to use after predictions were off by this fraction. */
double window_after(double error);

static inline long range_length(struct yoke_range range)
{
    return range.end - range.begin;
}

#endif
