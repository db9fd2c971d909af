/* The messages between rank 0 and the others. Every request gets one reply, and a rank has one
 * request at a time, or two to run. All ranks run the same executable, so structs travel as they
 * are. */
#ifndef YOKE_RUNTIME_PROTOCOL_H
#define YOKE_RUNTIME_PROTOCOL_H

#include "runtime/worker.h"

#include <yoke/transport.h>

enum request_kind {
    REQUEST_PREPARE, /* start your GPUs for this loop, and say whether you can run it */
    REQUEST_RUN,
    REQUEST_ERRAND, /* an errand_request */
    REQUEST_GUEST,  /* run the guest's `serve`; it alone gets no reply */
    REQUEST_STOP    /* the reply is followed by the rank's record: its devices, shares and spans */
};

enum { REQUEST_KNOTS = 33 };

/* To run, it is followed by the moves, the arguments, a lodging for each array, the knots of the
 * range's load, and the packed part of the freight. */
struct request {
    enum request_kind kind;
    int threads, move_count, knot_count;
    bool follows; /* it was sent before the last one's reply, and counts on that one's data */
    uint64_t loop;
    long counts[YOKE_MAX_DIMENSIONS];
    struct yoke_range range;
    double work;
    double sent_s; /* since rank 0's run began */
    struct spans spans;
    uint64_t staying; /* spans that are in lodgings */
};

/* It is followed by the chores. Each one's bytes travel as a copy of their own. */
struct errand_request {
    enum request_kind kind;
    int chore_count;
};

/* After a run, it is followed by the bytes of the moves that come back. */
struct reply {
    bool done;
    int device_count, share_count, span_count;
    double busy_s, handling_s;
    union yoke_value sums[YOKE_MAX_SUMS];
};

struct request_parts {
    union yoke_value *arguments;
    struct lodging *lodgings; /* the number matters only if the span is staying */
    struct knot *knots;
    char *bytes;
};

static inline size_t request_head_bytes(const struct yoke_loop *loop, int move_count,
                                        int knot_count)
{
    return sizeof(struct request) + (size_t)loop->argument_count * sizeof(union yoke_value) +
           (size_t)loop->shape.array_count * sizeof(struct lodging) +
           (size_t)move_count * sizeof(struct move) + (size_t)knot_count * sizeof(struct knot);
}

static inline struct footprint request_footprint(struct request *request)
{
    return (struct footprint){.moves = (struct move *)(request + 1), .count = request->move_count};
}

static inline struct request_parts request_parts(struct request *request,
                                                 const struct yoke_loop *loop)
{
    struct request_parts parts = {
        .arguments = (union yoke_value *)((struct move *)(request + 1) + request->move_count)};
    parts.lodgings = (struct lodging *)(parts.arguments + loop->argument_count);
    parts.knots = (struct knot *)(parts.lodgings + loop->shape.array_count);
    parts.bytes = (char *)(parts.knots + request->knot_count);
    return parts;
}

static inline size_t whole_units(size_t bytes)
{
    return (bytes + YOKE_MESSAGE_UNIT - 1) / YOKE_MESSAGE_UNIT * YOKE_MESSAGE_UNIT;
}

#endif
