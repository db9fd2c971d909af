/* Runs a draft one iteration at a time, as C would, and notes every access. This is the oracle for
 * src/memory, so it shares no code with it. */
#ifndef YOKE_UNIT_TRACE_H
#define YOKE_UNIT_TRACE_H

#include "unit/support/draft.h"

enum { MOST_TOUCHES = 4096 };

struct touch {
    const struct yoke_access *access;
    int64_t address;
    long iteration;
    int depth;
    struct {
        int scope;
        int64_t value;
    } counters[YOKE_MAX_DEPTH];
};

struct trace {
    struct touch touches[MOST_TOUCHES]; /* by address */
    int count;
    bool wrapped; /* something that kernels hold in 64 bits left its type */
};

/* The seed picks whatever depends on data. Returns false if the run is too long to follow, or does
 * what C leaves undefined. */
bool trace_launch(struct trace *trace, const struct draft *draft, uint64_t seed);

#endif
