/* Streams: items flow from a source through stages, which yoke maps onto threads and ranks. This is
 * what `#pragma yoke stream` compiles to; docs/streams.md explains both.
 *
 * An item is up to 64 numbered fields, each a run of bytes. A stage gets a field from the latest
 * stage before it that has it as output, or else from the source, and waits only for those. */
#ifndef YOKE_STREAM_H
#define YOKE_STREAM_H

#include "status.h"

enum { YOKE_MAX_STAGES = 31, YOKE_MAX_FIELDS = 64 };

#define YOKE_FIELD(number) (1UL << (number))

/* A stage with no flag is serial: it runs on rank 0, on a thread of its own, in the source's order.
 */
enum {
    YOKE_REPLICATE = 1, /* any rank, many items at once; an item may run again after a failure */
    YOKE_UNORDERED = 2, /* serial, but it takes items as they become ready */
    YOKE_JOINED = 4, /* it follows the serial stage before it item by item, on that one's thread */
    YOKE_SKIPS = 8,  /* it may call yoke_skip, so all later stages wait for it */
    YOKE_YIELDS = 16 /* later stages get the items that it yields, which have only its outputs */
};

struct yoke_item;

struct yoke_needs {
    int gpu;              /* if not 0, its rank has one, and runs one item on each at a time */
    int cores;            /* for each item, which its loops get as threads; 0 means 1 */
    unsigned long memory; /* bytes for each item */
};

struct yoke_stage {
    const char *name;
    void (*run)(struct yoke_item *item);
    unsigned flags;
    unsigned long in, out; /* sums of YOKE_FIELD */

    /* The rest is optional, and only for replicated stages. */
    struct yoke_needs needs;

    /* The item's load in any unit, from its inputs. Called on any of rank 0's threads. */
    double (*cost)(struct yoke_item *item);

    /* Called on rank 0, in place of `run`, for an item that has killed two ranks. Without it such
     * an item goes no further, and the stream fails once the others are done. */
    void (*fatal)(struct yoke_item *item);
};

struct yoke_bytes {
    const void *start;
    unsigned long count;
};

struct yoke_stream {
    const char *name; /* in messages and the report, as is `line` unless it is 0 */
    int line;
    const struct yoke_stage *stages;
    int stage_count;

    /* How many items the source may be ahead, and so among how many the heaviest goes first.
     * 0 leaves it to yoke. */
    int window;

    /* Read-only data, sent once to each rank. It must not change or go until the stream closes. */
    const struct yoke_bytes *with;
    int with_count;

    /* If not null, called before the first item on each rank but 0, where neither `main` nor the
     * program's constructors have run. It may use yoke_with. */
    void (*prepare)(struct yoke_item *item);

    void *context; /* for yoke_context */
};

/* Starts the stages, and returns the source's item: fill it with yoke_put, and send it with
 * yoke_yield. All calls on it come from the thread that opened it. On failure it returns null.
 * In both functions a null `status` means: print the reason, and exit with status 1. */
struct yoke_item *yoke_stream_open(const struct yoke_stream *stream, struct yoke_status *status);

/* Waits for every item, and frees the stream. Returns 0 on failure. */
int yoke_stream_close(struct yoke_item *source, struct yoke_status *status);

/* One of the stage's inputs, aligned to 16 bytes and valid until it returns. `bytes` may be null.
 */
const void *yoke_get(struct yoke_item *item, int field, unsigned long *bytes);

/* Copies one of the outputs, and returns the copy, which is valid until the next yoke_put of that
 * field or yoke_yield. One that is never put is empty. To avoid the copy, pass a null `from` and
 * write to the result; putting that result again with fewer bytes then shortens it. */
void *yoke_put(struct yoke_item *item, int field, const void *from, unsigned long bytes);

/* In the source, or a stage that yields: sends on what has been put as a new item. It may wait for
 * room. Returns 0 once the stream has failed, which yoke_stream_close then explains. */
int yoke_yield(struct yoke_item *item);

/* No later stage will see this item. */
void yoke_skip(struct yoke_item *item);

const void *yoke_with(struct yoke_item *item, int index, unsigned long *bytes);

/* The stream's, in a serial stage; null in a replicated one. */
void *yoke_context(struct yoke_item *item);

/* Working memory that this thread keeps from item to item, one piece for each number below
 * YOKE_MAX_FIELDS. With 0 `bytes` it is as large as can be had, and takes up only what is used. */
void *yoke_room(struct yoke_item *item, int number, unsigned long bytes);

#endif
