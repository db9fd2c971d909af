/* Carries a request out: finds the run, steps it to its end, and writes its files. */
#ifndef YOKE_NBODY_JOB_H
#define YOKE_NBODY_JOB_H

#include "nbody/request.h"
#include "nbody/run.h"

struct job {
    struct arena *arena;
    const struct request *request;
    struct run run;
    bool is_resumed, plots;
    int64_t whole_steps, steps_per_snapshot;
    double last_dt; /* of a shorter step that ends the run on time, or 0 */
    struct progress progress;
};

/* In this order. Only the second one's failure is a misuse. */
bool job_load(struct job *job, struct yoke_status *status);
bool job_plan(struct job *job, struct yoke_status *status);
bool job_run(struct job *job, struct yoke_status *status);

#endif
