/* Decides whose turn it is on one GPU: start-time fair queueing on measured GPU time.
 * Pure: usage is an input, and there is no clock. */
#ifndef YOKE_REMOTE_SHARE_FAIR_H
#define YOKE_REMOTE_SHARE_FAIR_H

#include <stdbool.h>

enum priority { PRIORITY_LOW, PRIORITY_NORMAL, PRIORITY_HIGH, PRIORITY_COUNT };

/* One tenant on one GPU, however many clients it has there. */
struct flow {
    double weight;
    enum priority priority;
    double virtual_s; /* its GPU time over its weight: the start tag of its next turn */
    int claims;       /* that wait or hold the turn */
};

/* One client's claim. A zeroed one with its flow set is idle. */
struct claim {
    struct claim *next;
    struct flow *flow;
    bool is_made;
};

/* A zeroed one is idle. */
struct fair_queue {
    struct claim *holder, *waiting; /* the latter in order of arrival */
    double virtual_s[PRIORITY_COUNT];
};

/* What a holder has used since its last report. */
struct usage {
    double busy_s; /* with work on the GPU */
    double held_s; /* that, and the pauses in which it kept the turn */
};

void fair_claim(struct fair_queue *queue, struct claim *claim);

/* Gives up the turn or the place in the queue, if it has either. */
void fair_withdraw(struct fair_queue *queue, struct claim *claim);

/* Returns the new holder, or null if the turn is taken or nobody waits. */
struct claim *fair_grant(struct fair_queue *queue);

/* Charges the holder, and returns whether it may keep the turn. */
bool fair_charge(struct fair_queue *queue, struct usage usage);

/* Sets the terms of a flow, which may be in use. */
void fair_set_terms(struct fair_queue *queue, struct flow *flow, double weight,
                    enum priority priority);

#endif
