/* How a worker spends its turn on the GPU. Pure: time and completions are inputs.
 *
 * A kernel cannot be stopped, so little work is ever in flight. It goes in batches, each closed by
 * a marker whose completion tells how long the work took. After each slice the worker reports, and
 * is told whether to go on. When its work runs out it lingers, since a client that has just
 * synchronised is about to launch again, and would otherwise wait out a rival's slice each time. */
#ifndef YOKE_REMOTE_SHARE_PACE_H
#define YOKE_REMOTE_SHARE_PACE_H

#include "remote/share/fair.h"

enum { MOST_BATCHES = 4, MOST_BATCH_PIECES = 32 };

/* What is known of one kernel's or routine's time. A zeroed one knows nothing. */
struct cost {
    double seconds, size;
};

struct batch {
    int count;
    double expected_s;
    struct {
        struct cost *cost;
        double expected_s, size;
    } pieces[MOST_BATCH_PIECES];
};

struct pace {
    bool holds, must_yield;
    struct batch batches[MOST_BATCHES];
    int oldest, count; /* of the batches in flight */
    bool is_open;      /* the newest has no marker yet */
    double changed_s;  /* when a batch last ended, or work or the turn began */
    double reported_s, busy_s;
    double emptied_s; /* when its work last ran out; 0 once more has come */
    int long_pauses;  /* in a row; after a few, lingering is given up */
};

/* More work has come, whether or not it can be submitted yet. */
void pace_arrive(struct pace *pace, double now_s);
void pace_begin_turn(struct pace *pace, double now_s);
bool pace_has_room(const struct pace *pace);

/* `size` is any measure that grows with the work. Returns whether the batch is now full. */
bool pace_submit(struct pace *pace, struct cost *cost, double size, double now_s);
int pace_newest(const struct pace *pace);
void pace_close_batch(struct pace *pace);
void pace_finish_batch(struct pace *pace, double now_s);

/* What the worker owes the broker now. After a report it sets `must_yield` by the answer. */
enum duty { DUTY_NONE, DUTY_REPORT, DUTY_RELEASE };
enum duty pace_duty(struct pace *pace, double now_s, struct usage *usage);

/* For a holder with nothing in flight: when it stops lingering. */
double pace_linger_end_s(const struct pace *pace);

#endif
