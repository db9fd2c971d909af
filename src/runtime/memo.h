/* Proves a launch safe, and remembers the answer for the last few sets of arguments: a loop that
 * is launched again and again, perhaps on swapped pointers, is proved once. */
#ifndef YOKE_RUNTIME_MEMO_H
#define YOKE_RUNTIME_MEMO_H

#include "memory/proof.h"

enum verdict { VERDICT_SAFE, VERDICT_WRAPS, VERDICT_OVERLAPS };

struct memo {
    enum verdict verdict;
    struct clash clash;
    double work;          /* of one iteration, on average */
    unsigned long serial; /* no other memo has had it */
};

enum { MEMO_COUNT = 4 };

/* A zeroed one is empty. */
struct memos {
    struct memo memos[MEMO_COUNT];
    long *keys; /* for each memo, the counts and then the shape's inputs */
    int latest;
};

/* The call has at least one iteration. Returns null if memory ran out. */
const struct memo *memo_for(struct memos *memos, const struct yoke_call *call);

struct yoke_block whole_block(const long *counts, int dimensions);

#endif
