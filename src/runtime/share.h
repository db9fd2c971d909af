/* Shares a launch between this rank's threads, its GPUs and, on rank 0, the other ranks. */
#ifndef YOKE_RUNTIME_SHARE_H
#define YOKE_RUNTIME_SHARE_H

#include "runtime/worker.h"
#include "schedule/thrift.h"

/* What a launch's arguments say of its data. */
struct survey {
    unsigned long proof; /* of the launch; 0 until this is complete */
    struct spans spans;
    double common_bytes, iteration_bytes; /* that would move */
};

/* What has been learnt about sharing one loop. */
struct sharing {
    double window;
    int setbacks; /* launches in a row that sharing did not speed up */
    long resting; /* launches still to run at home because of those */
    int early_launches;
    unsigned long launches;
    struct speed home;
    bool is_unproved; /* its latest launch could not be shown safe to send away */
    struct survey surveys[MEMO_COUNT];
    struct rent rent;
    struct pairing pairings[]; /* by worker */
};

/* Whether there may be a worker at all; whether the settings insist on using those that there are;
 * and whether a launch is worth a closer look. */
bool share_is_conceivable(void);
bool share_is_demanded(void);
bool share_is_tempting(const struct launch *launch);

/* Returns false, having done nothing, if the launch is better run at home. */
bool share_launch(const struct launch *launch);

/* The same for a caller that owns the workers, and has found it tempting. */
bool share_owned(const struct launch *launch);

/* Readies every worker for a loop, and waits. Returns whether any can run it. */
bool share_prepare(const struct yoke_loop *loop);

/* The rest is shared by share.c, which decides, conduct.c, which carries out, and their helpers. */

struct post {
    struct task task, ahead; /* the second waits at the worker */
    bool busy, has_ahead, failed;
    double started_s, seen_busy_s;
    struct yoke_range undone; /* by a worker that failed, and unknown to the plan */
};

struct shared_launch {
    const struct launch *launch;
    struct sharing *sharing;
    bool insists;  /* the workers take part whether or not that pays */
    bool is_eager; /* they should build its kernel, however brief the loop */
    struct survey survey;
    struct plan plan;   /* its device N + 1 is worker N */
    struct post *posts; /* by worker */
    double start_s;

    long home_iterations;
    double home_load, home_thread_s; /* the second is added up over its threads */
    double home_end_s;
};

struct sharing *share_sharing_of(const struct yoke_loop *loop); /* null if memory ran out */

/* Proves `shared->launch` for every device, and fills in all but the traffic. Whether or not it
 * succeeds, share_close follows. */
bool share_open(struct shared_launch *shared, index_reader *reader);
void share_close(struct shared_launch *shared);

/* Brings the plan's models up to date. Returns whether any worker is still on its way. */
bool share_update_models(struct shared_launch *shared);

/* survey.c: the first proves the launch for every device. Both return false if they cannot tell. */
bool survey_spans(struct shared_launch *shared, index_reader *reader);
bool survey_traffic(struct shared_launch *shared);

/* review.c: counts a worker's finished task; learns the cost of reaching the worker from it; and
 * learns from the whole launch. */
void review_count(struct shared_launch *shared, int index, double end_s);
void review_link(struct worker *worker, const struct task *task, double elapsed_s);
void review_launch(struct shared_launch *shared);

/* Rests a loop whose sharing did not pay, for twice as long after each setback. */
enum { MOST_SETBACKS = 10 };

unsigned long conduct_serial(void);       /* a new one, for a launch's tasks */
struct mirror *conduct_mirror(int index); /* a worker's, emptied for a new launch */
void conduct(struct shared_launch *shared);

#endif
