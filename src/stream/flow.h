/* A running stream on rank 0, which keeps every item until all stages are done with it.
 *
 * Items travel in *batches*. A *step* is some nodes' turn at a batch, and is cut into *tasks*,
 * which a thread or another rank takes. One lock guards all of it, and is taken a few times a task.
 */
#ifndef YOKE_STREAM_FLOW_H
#define YOKE_STREAM_FLOW_H

#include "stream/journal.h"
#include "stream/mapping.h"

#include <pthread.h>
#include <stdatomic.h>

struct batch {
    struct batch *next, **link; /* in its segment */
    struct segment *segment;
    long number, first_item;
    int count;
    uint64_t started, done; /* nodes */
    size_t bytes;
    uint64_t *skipped; /* as in struct work */
    struct column columns[];
};

struct step {
    struct step *next;
    struct batch *batch;
    struct work *whole; /* its inputs */
    double *costs;      /* by item, or null */
    struct key *keys;   /* likewise, for the journal */
    int left;           /* items */
    struct task *parts; /* finished tasks, in order */
};

struct task {
    struct task *next;
    struct step *step;
    int node, first, count;
    double cost;
    int bound_rank;  /* the only one that may take it, or NONE */
    int kills;       /* ranks that were lost while they held it */
    bool is_patient; /* it has seemed to stall once, so it may just be slow */

    /* Once it has been taken. */
    int rank;
    long id;
    double expected_s;
    struct work *work;
    struct column letter; /* which its results may lie in */
};

struct segment {
    int number;
    struct batch *batches, **end;
    int batch_count, ready_count; /* the second counts replicated tasks */
    long item_count;
    size_t bytes;
    bool has_ended, is_awaited;
    pthread_cond_t room;
    atomic_long cut; /* items from this one on are dropped */

    /* The batch that is being filled. Its lock is taken before the stream's. */
    pthread_mutex_t intake;
    struct batch *open;
    int batch_limit;
    long batches_made, items_made;
    long stale_batch; /* the number of the one that was open at the last look */
};

/* One serial node's batches. */
struct queue {
    struct step *steps; /* by their batch's number */
    int length;
    long next_batch;
    pthread_cond_t filled;
};

/* A rank, as a place for tasks. */
struct site {
    struct load load;
    bool has_suspect;
};

struct flow {
    struct scene scene; /* first, so that an item leads to its stream */
    struct yoke_item source, *outer_item;
    struct yoke_bytes *with;
    const struct graph *graph;
    struct mapping *mapping;
    struct journal *journal; /* or null */
    struct key key;          /* of the program, the stream and its `with` */
    struct courier *courier; /* or null */
    int window, slots, lookahead;
    size_t budget; /* bytes in each segment */
    double start_s, source_waited_s;

    pthread_mutex_t lock;
    struct segment segments[YOKE_MAX_STAGES + 1];
    struct queue queues[MAX_NODES];
    struct task *ready; /* replicated, oldest first */
    struct site *sites;
    double task_s; /* that a new one should take */
    double longest_task_s;

    pthread_cond_t work, errand; /* wake a replica, and the clerk */
    int idle_replicas;
    bool ranks_are_hungry, stops;
    struct hand *hands, *clerk;

    bool has_failed, is_exiting;
    int exit_status;
    struct yoke_status failure;
};

static inline struct flow *flow_of(const struct yoke_item *item)
{
    return (struct flow *)item->scene;
}

static inline void flow_lock(struct flow *flow)
{
    pthread_mutex_lock(&flow->lock);
}

static inline void flow_unlock(struct flow *flow)
{
    pthread_mutex_unlock(&flow->lock);
}

/* Functions marked "locked" are called with the lock held, and the others without. */

/* intake.c: batches, and back-pressure. */
bool intake_hand_on(struct yoke_item *item);
void intake_flush_stale(struct flow *flow);
void intake_drain(struct flow *flow, struct segment *segment);
void intake_note_room(struct flow *flow, struct segment *segment); /* locked */

/* steps.c: what follows from what. */
struct step *steps_now_ready(struct flow *flow, struct batch *batch); /* locked */
void steps_offer(struct flow *flow, struct step *steps);
void step_finish_task(struct flow *flow, struct task *task); /* it takes over the task */

/* tasks.c; all locked. */
struct task *task_new(struct step *step, int first, int count);
void task_free(const struct flow *flow, struct task *task);
void tasks_cut(struct flow *flow, const struct task *from, int first, int count);
struct task *task_take(struct flow *flow, int rank);  /* null if it should take none now */
void task_open(struct flow *flow, struct task *task); /* makes its work */
void task_release(struct flow *flow, struct task *task);
void task_repeat(struct flow *flow, struct task *task); /* and frees it */
void tasks_announce(struct flow *flow);

/* pick.c; locked. Returns the link to the task in `ready`, or null. */
struct task **pick_task(struct flow *flow, int rank);

/* hands.c: the stream's threads on rank 0. */
bool hands_start(struct flow *flow, struct yoke_status *status);
void hands_stop(struct flow *flow);
void hands_exit(struct yoke_item *item, int status);
void hands_exit_for(struct flow *flow, struct task *task); /* locked; it did so on another rank */

/* open.c; locked. The second also drops every item that is still in the stream. The third drops
 * those of one segment from `item` on, and all in the segments before. */
void flow_note_failure(struct flow *flow, const struct yoke_status *status);
void flow_fail(struct flow *flow, const struct yoke_status *status);
void flow_cut(struct flow *flow, int segment, long item);

#endif
