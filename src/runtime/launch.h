/* One launch, or the part of one that has come to this rank, once it is proved safe. */
#ifndef YOKE_RUNTIME_LAUNCH_H
#define YOKE_RUNTIME_LAUNCH_H

#include "memory/footprint.h"
#include "runtime/registry.h"
#include "schedule/load.h"

struct launch {
    struct iterations iterations;
    union yoke_value *sums;
    struct notes *notes;
    double work;               /* of one iteration, on average */
    int threads;               /* that this rank's CPU may use; 0 if it is to take no work */
    const struct spans *spans; /* set if rank 0 sent it, having proved it for every device */
    struct meeting *meeting;   /* set if the threads are a team that already exists */
    long chunk;                /* of the schedule clause, or 0 */
    const char *watched; /* its place, if its data may stay where it is used; see <yoke/watch.h> */
    uint64_t travelling; /* spans that may not even so */
    struct tree *tree;   /* for exact sums; see exact.h */
    const struct load *load;
    struct foresight *foresight; /* set if its chunks' times are wanted; see predict.h */
    double nest_work;            /* as `work`, but from the arguments alone, so no clock sways it */
    unsigned long proof; /* the same for launches whose accesses are the same; 0 if unknown */
};

/* Whether each thread must run the iterations that OpenMP would give it. */
static inline bool keeps_parts(const struct yoke_loop *loop)
{
    return (loop->flags & (YOKE_LOOP_ORDERED | YOKE_LOOP_ONLY_GATHERS)) == YOKE_LOOP_ORDERED;
}

/* launch.c: runs it on whichever devices pay. */
void launch_run(const struct launch *launch);

/* Proves the call safe and fills `launch`, or returns false. If `counted`, the report hears of it.
 */
bool launch_admit(struct launch *launch, struct notes *notes, struct yoke_call *call,
                  struct yoke_range range, bool counted);

/* After the kernel has run. Returns false if the caller must still run the loop as written. */
bool launch_end(struct notes *notes, struct yoke_call *call);

/* 0 if there are none, or too many to count. */
long call_iterations(const struct yoke_call *call);

typedef void thread_work(void *context, int thread, int threads);
void launch_fork(const struct launch *launch, thread_work *work, void *context, int threads);

/* home.c: this rank's own threads. */
void run_on_thread(const struct launch *launch, struct yoke_range range, union yoke_value *sums);
void run_at_home(const struct launch *launch, struct yoke_range range);
bool is_worth_timing(const struct launch *launch); /* it counts the calls */
void learn_home_speed(const struct launch *launch, double load, double thread_s);

/* team.c: forks, and returns the threads' time, added up, if it is `timed`. */
double run_team(const struct launch *launch, struct yoke_range range, bool timed,
                double expected_s);

/* The number of iterations on whose multiples to cut a range into about `pieces`. */
long launch_grain(const struct launch *launch, long length, long pieces);

/* As libgomp and libomp give a static schedule with no chunk. */
struct yoke_range even_part(long count, long parts, long part);

#endif
