/* Cuts one launch into a share per device. Pure: no clock, no device, no MPI.
 *
 * Shares lie side by side, and their predicted loads let all devices finish together. A device
 * takes most of its share at once. The rest is the dynamic window: its owner takes it in shrinking
 * chunks, and a device that has run out may take the far end of it. */
#ifndef YOKE_SCHEDULE_PLAN_H
#define YOKE_SCHEDULE_PLAN_H

#include "base/settings.h"
#include "schedule/forecast.h"
#include "schedule/order.h"

/* The device that holds the data, and whose threads take small chunks themselves. */
enum { HOME = 0 };

#define WIDEST_WINDOW 0.9

/* Its times are for an iteration of average load. */
struct device_model {
    double iteration_s; /* includes moving an iteration's own data; 0 if it can take no work */
    double moving_s;    /* that part of it */
    double start_s;     /* to move the data that all iterations need */
    double chunk_s;     /* for each chunk, however small */
    double burden_s;    /* of home's time, for each iteration that this device takes */
    double fill;        /* a chunk takes as long as if it had this many more iterations */
    bool is_guess;      /* it has not been timed on this loop */
    bool is_wide;       /* a GPU, which wants heavy and uniform work */
    bool takes_ahead;   /* its next chunk can wait there while it runs one */
};

/* Those that a device has done. */
struct chunks {
    double load, busy_s; /* the load counts the fill */
    /* In iterations, and the time that those would have taken had their load been average. */
    double largest, largest_s, smallest, smallest_s;
};

struct share {
    struct yoke_range left;      /* positions that are not handed out yet... */
    double left_load;            /* ...and their load */
    double started_s, free_at_s; /* when the chunk that it runs began, and should be done */
    double ahead_s;        /* what the chunk that waits there should take; 0 if there is none */
    long chunks, last_end; /* the second is a position */
    double last_load;
    double speed;               /* its part of the plan's */
    double pace_s, pace_weight; /* of computing, as measured in this launch; 0 until then */
    double error;   /* by which its first chunk's time was off, as a part of that time */
    double slowing; /* the most by which any took longer than predicted, as a factor */
    bool is_busy;
    struct chunks done;
    int timing; /* one more than the index of its latest */
};

struct plan {
    /* The caller fills these, and may update the models as it learns. */
    enum schedule_kind kind;
    long chunk;       /* for SCHEDULE_DYNAMIC; 0 for the default */
    uint64_t *random; /* if set, cuts fall at random and the models say only who takes part */
    struct yoke_range range;
    const struct load *load;
    long grain;    /* cuts fall on multiples of this */
    double window; /* the fraction of each share that is held back */
    int threads;   /* of home */
    bool blind;    /* home's speed is a guess, so it starts alone */
    bool may_sort; /* a device's iterations need not be consecutive */
    uint64_t
        shuffle; /* unless it is 0 or the work is sorted, it picks the order in which shares lie */
    int count;
    struct device_model *models;
    struct share *shares;

    struct order order;
    double span_s, deadline_s; /* how long the launch should take, and when it should end */
    double fastest_s;          /* the least iteration_s */
    long waiting;              /* iterations that are not handed out yet... */
    double waiting_load;       /* ...and their load */
    double speed;              /* of all devices together, as far as is known, in load per second */
    double settled_until_s;    /* no worker looks for something to steal before this */
    double interruption_s; /* the longest for which a thread of home's seems to have been kept from
                              its chunk */
    bool has_failure;
    struct timing *timings; /* of the chunks that are done; freed by plan_free */
    int timing_count, timing_capacity;
};

/* cut.c: sets `may_sort` and `shuffle`, once the models are there. */
void plan_choose_order(struct plan *plan, bool is_by_history, unsigned long launch);

/* Returns how many devices other than home got a share. */
int plan_start(struct plan *plan, double now_s);

/* What else a thread of home's has to do: be back when other devices are done, or very soon. */
enum thread_duty { NO_DUTY, TENDS, SENDS };

/* The next chunk for a device, or for one of home's threads; empty if it should have none for now.
 * A busy device gets one only ahead, so that it need not wait for the thread that tends it. */
struct yoke_range plan_take(struct plan *plan, int device, double now_s, enum thread_duty duty);

/* A device's oldest chunk is done, of which computing took `busy_s`. */
void plan_done(struct plan *plan, int device, struct yoke_range chunk, double busy_s, double now_s);

/* A device has failed, and left the last `undone` iterations of its latest chunk. Others take them
 * on. */
void plan_fail(struct plan *plan, int device, long undone);

/* Iterations that no device has taken, a range at a time, for the caller to run at the end. */
struct yoke_range plan_leftover(struct plan *plan);

void plan_free(struct plan *plan);

/* The rest is shared by cut.c and plan.c. */

static inline bool takes_part(const struct plan *plan, int device)
{
    return plan->models[device].iteration_s > 0;
}

static inline bool has_common_queue(const struct plan *plan)
{
    return !plan->random && (plan->kind == SCHEDULE_DYNAMIC || plan->kind == SCHEDULE_GUIDED);
}

int plan_participants(const struct plan *plan);
bool plan_can_pay(const struct plan *plan, int device);
double plan_overhead_s(const struct plan *plan, int device); /* of its next chunk */
void plan_assign(struct plan *plan, int device, struct yoke_range positions);

/* The position, on the grain, at which a range's first `load` ends. */
long plan_reach(const struct plan *plan, struct yoke_range positions, double load);

#endif
