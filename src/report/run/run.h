/* A run's report, read and checked. An amount that an older release did not record is negative. */
#ifndef YOKE_REPORT_RUN_RUN_H
#define YOKE_REPORT_RUN_RUN_H

#include "base/arena.h"
#include "base/status.h"

#include <jansson.h>

enum { RUN_FORMAT = 1 };

struct run_device {
    const char *label; /* such as "rank 1 cuda", and unique */
    const char *name;
    double busy_s, iterations; /* over all loops */
};

/* `device` is an index in the run's devices. */
struct run_share {
    int device;
    double iterations, busy_s, idle_s, bytes;
};

struct run_unused {
    int device;
    const char *reason;
};

struct run_loop {
    const char *place; /* FILE:LINE */
    int standing;      /* 0 for the loop that took longest; it is also its colour */
    double launches, seconds, bytes, iterations, prediction_error, as_written;
    const char *predictor, *as_written_reason; /* or null */
    LIST(struct run_share) shares;
    LIST(struct run_unused) unused;
};

struct run_span {
    int device, loop;
    double start_s, seconds, iterations;
};

struct run_pull {
    const char *place, *cause;
    double times, bytes;
};

struct run {
    const json_t *root; /* for sections that read their own part */
    double wall_s, outside_s, loops_s, bytes;
    const char *schedule; /* or null */
    const char *folder;   /* what all places began with, and now lack; it may be empty */
    bool gpus_sought, has_timeline, timeline_is_complete;
    LIST(struct run_device) devices;
    LIST(struct run_loop) loops;
    const struct run_loop **by_time;
    LIST(struct run_span) spans;
    LIST(struct run_pull) pulls;
};

/* It refers to `root`, which must outlive it. A failure names the field. */
bool run_read(struct run *run, struct arena *arena, const json_t *root, struct yoke_status *status);

#endif
