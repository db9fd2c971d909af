/* One other rank, as rank 0's worker: its requests and their replies. */
#ifndef YOKE_RUNTIME_RANK_H
#define YOKE_RUNTIME_RANK_H

#include "runtime/freight.h"
#include "runtime/protocol.h"
#include "runtime/scratch.h"

/* A task, from its start until its results have landed. */
struct delivery {
    bool is_sent;
    struct footprint footprint;
    struct scratch request;
    struct freight freight;
};

struct rank {
    struct worker worker; /* first, so that a worker is its rank */
    const struct yoke_transport *transport;
    int number;
    int awaited;               /* replies */
    struct pairing *preparing; /* what the reply is about, unless that is a task or an errand */
    struct scratch request, reply, landing;
    struct delivery deliveries[2];
    int oldest, delivery_count;
};

extern const struct worker_calls RANK_CALLS;

/* rank.c */

void rank_send(struct rank *rank, const struct scratch *request, size_t bytes);
void rank_ask(struct rank *rank, struct request request);

/* Null until it has come. */
const struct reply *rank_take_reply(struct rank *rank);

/* A lost rank's is blank. */
const struct reply *rank_await_reply(struct rank *rank);

/* Waits, if it is still preparing a loop. */
void rank_await_free(struct rank *rank);

/* rank_task.c and rank_errand.c: as in worker_calls. */

void rank_start(struct worker *worker, struct task *task);
bool rank_finished(struct worker *worker, struct task *task);
void rank_start_errand(struct worker *worker, struct errand *errand);
bool rank_finished_errand(struct worker *worker, struct errand *errand);

#endif
