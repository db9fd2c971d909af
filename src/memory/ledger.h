/* Which bytes are current in which memory, from launch to launch. Pure: it plans copies, and is
 * told of those that were made.
 *
 * A byte is current at home unless it is *away*. Then its owner, the worker that wrote it last, has
 * it. Any worker may *hold* a current copy besides.
 *
 * A write with gaps, such as that of a grid's interior, counts as one of its whole hull, which
 * keeps the ledger short. The gaps may be another thread's, so only bytes that some launch really
 * wrote are ever stored at home. */
#ifndef YOKE_MEMORY_LEDGER_H
#define YOKE_MEMORY_LEDGER_H

#include "memory/box.h"
#include "memory/stretches.h"

/* Any other memory has its worker's number. */
enum { AT_HOME = -1, MOST_PATTERNS = 64 };

struct parcel {
    struct interval bytes;
    int from, to;
    int loop; /* on whose account it travels */
};

struct parcels {
    struct parcel *items;
    int count, capacity;
};

/* A zeroed one has everything at home. */
struct ledger {
    struct stretches away;   /* tagged with the owner, and the loop that wrote it */
    struct stretches copied; /* covers all that workers hold */
    struct stretches *held;  /* by worker */
    int worker_count;
    struct stretches written;           /* really, by writes with no gaps... */
    struct box patterns[MOST_PATTERNS]; /* ...and with them */
    int pattern_count;
};

void parcels_add(struct parcels *parcels, struct parcel parcel);

/* Adds the parcels that would make the bytes current in a memory. Those that are away go on their
 * writer's account, and the rest on none: 0. */
void ledger_plan(const struct ledger *ledger, int memory, struct interval bytes,
                 struct parcels *parcels);
void ledger_deliver(struct ledger *ledger, const struct parcel *parcel);

/* Comes before a worker's write of any part of the box. Returns false if there is no room. */
bool ledger_expect(struct ledger *ledger, const struct box *box);

/* The bytes are now current in that memory alone. */
void ledger_write(struct ledger *ledger, int memory, struct interval bytes, int loop);

/* Stores a parcel that has come home. `packed` holds all of its bytes. */
void ledger_land(const struct ledger *ledger, struct interval bytes, const char *packed);

/* The program has freed the bytes, so their values are not wanted. */
void ledger_forget(struct ledger *ledger, struct interval bytes);

/* Drops a worker's copy of the bytes. Returns false if it owns any of them. */
bool ledger_spoil(struct ledger *ledger, int worker, struct interval bytes);

void ledger_free(struct ledger *ledger);

#endif
