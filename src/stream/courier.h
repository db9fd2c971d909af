/* Rank 0's dealings with the other ranks during a stream. One thread at a time calls these. */
#ifndef YOKE_STREAM_COURIER_H
#define YOKE_STREAM_COURIER_H

#include "stream/flow.h"
#include "stream/letters.h"
#include "stream/line.h"

struct peer {
    struct line line;
    struct task *tasks;  /* that it holds... */
    struct task *unsent; /* ...and that it is about to */
    int slots;
    bool is_gone; /* it is lost, or takes no part */

    /* How long it has been silent, and how long its stages have used no processor. */
    double silent_s, idle_s, cpu_s;
    double pulsed_s;
};

struct courier {
    int rank_count;
    long last_id;
    double polled_s, active_s;
    struct peer peers[]; /* by rank */
};

/* muster.c: the beginning and the end, both of which wait. */

/* Borrows the ranks if it can and a stage could use them, and sets the flow's courier. Returns how
 * many ranks the stream has. */
int courier_gather(struct flow *flow, const struct yoke_stream *stream);
void courier_await_means(struct flow *flow, struct means *means);
void courier_start(struct flow *flow);
void courier_end(struct flow *flow);

/* courier.c */

/* Sends what has been dealt, and takes in what has come. Returns how long it may now sleep. */
double courier_poll(struct flow *flow);

/* Locked. Gives tasks to the ranks that should have more, and returns whether it did. */
bool courier_deal(struct flow *flow);

/* The time since the last call, apart from any for which this process was itself stopped. */
double courier_tick(struct courier *courier);

/* Adds to its silence, and returns whether that has gone on too long. */
bool peer_is_overdue(struct peer *peer, double more_s);

#endif
