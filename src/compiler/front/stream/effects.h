/* What some code does to which variables, as far as this file shows: calls are followed into the
 * functions that it defines. */
#ifndef YOKE_FRONT_STREAM_EFFECTS_H
#define YOKE_FRONT_STREAM_EFFECTS_H

#include "compiler/front/cursor.h"

/* It may write where an address goes somewhere that cannot be followed. */
enum deed { READS, MAY_WRITE, WRITES, FREES };

struct use {
    CXCursor variable;  /* null for state that libc hides... */
    const char *name;   /* ...which has a name too */
    const char *member; /* the outermost, if it touches only that; else null */
    bool is_beyond;     /* it touches what the variable points to */
    enum deed deed;
    bool is_whole;   /* a plain assignment to all of it */
    size_t at;       /* where it, or the call that leads to it, stands */
    size_t until;    /* code up to here runs only after it */
    const char *via; /* the function or the pointer through which the code makes it */
};

/* A pointer that has been set to another variable's address, or to a pointer's value. */
struct alias {
    struct use pointer, target;
};

/* In the order of evaluation. */
struct effects {
    LIST(struct use) uses;
    bool is_opaque; /* it has effects that are not listed, such as on files */
    LIST(struct alias) aliases;
};

struct summary {
    CXCursor function;
    struct effects effects;
};

struct observer {
    const struct source *source;
    LIST(struct summary *) summaries;
    int depth; /* of calls */
};

/* Adds to `effects`. A null cursor has none. */
void observe(struct observer *observer, CXCursor code, struct effects *effects);

bool uses_overlap(const struct use *a, const struct use *b);

/* facts.c: where a type holds a pointer, as in ".head.next"; "" if it is one; null if nowhere. */
const char *pointer_in(struct arena *arena, CXType type);

/* libc.c */
struct libc_habits {
    int written;       /* the argument through which it surely writes, or -1 */
    bool scans, frees; /* it writes through its variable arguments; frees its first */
    bool is_opaque;
    const char *state; /* that it hides, or null */
};
struct libc_habits libc_habits(const char *function);

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EACH_USE(at, effects)                                                                      \
    for (const struct use *at = (effects)->uses.items;                                             \
         at < (effects)->uses.items + (effects)->uses.count; at++)
// NOLINTEND(bugprone-macro-parentheses)

#define STANDARD_OUTPUT "standard output"
#define STANDARD_INPUT "standard input"

#endif
