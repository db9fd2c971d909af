/* Writes the tables of <yoke/shape.h> by hand, with the arguments of one launch. */
#ifndef YOKE_UNIT_DRAFT_H
#define YOKE_UNIT_DRAFT_H

#include "memory/footprint.h"

enum { DRAFT_TERMS = 2048, DRAFT_SCOPES = 16, DRAFT_ACCESSES = 16, DRAFT_ARRAYS = 3 };

struct kind {
    unsigned char bits, flags;
};

#define TRUTH ((struct kind){1, 0})
#define INT ((struct kind){32, YOKE_TERM_SIGNED})
#define UNSIGNED ((struct kind){32, 0})
#define LONG ((struct kind){64, YOKE_TERM_SIGNED})

/* `loop` points into the draft, so a draft is never copied. */
struct draft {
    struct yoke_loop loop;
    struct yoke_term terms[DRAFT_TERMS];
    struct yoke_scope scopes[DRAFT_SCOPES];
    struct yoke_access accesses[DRAFT_ACCESSES];
    struct yoke_array arrays[DRAFT_ARRAYS];
    union yoke_value arguments[YOKE_MAX_ARGUMENTS];
    long counts[YOKE_MAX_DIMENSIONS];
    int term_count;
};

/* Array k starts at addresses[k]. */
void draft_start(struct draft *draft, const long addresses[DRAFT_ARRAYS]);
int draft_value(struct draft *draft, long value); /* returns the argument's index */
void draft_extent(struct draft *draft, int array, long bytes);

/* These return a term. */
int draft_term(struct draft *draft, enum yoke_term_op op, struct kind kind, int a, int b, int c);
int draft_leaf(struct draft *draft, enum yoke_term_op op, struct kind kind, long value);
int draft_int(struct draft *draft, long value);
int draft_counter(struct draft *draft, int scope);
int draft_less(struct draft *draft, int left, int right);

/* The int `stride * counter + rest`, where `rest` is a term. */
int draft_index(struct draft *draft, long stride, int scope, int rest);

/* These return a scope. A counted loop's condition is left to the caller. */
int draft_scope(struct draft *draft, int parent, struct yoke_scope scope);
int draft_loop(struct draft *draft, int parent, struct kind kind, int first, int step);
int draft_dimension(struct draft *draft, struct kind kind, long first, long step, long count);
int draft_for(struct draft *draft, int parent, int first, int limit); /* an int, rising by 1 */
int draft_guard(struct draft *draft, int parent, int condition);

/* Reaches element `index`, which is a term, of an array of `bytes`-wide elements. */
void draft_access(struct draft *draft, int scope, enum yoke_access_kind kind, int array, int bytes,
                  int index);

int draft_depth(const struct draft *draft, int scope); /* the counters in force there */
long draft_iterations(const struct draft *draft);

/* For the whole launch. */
bool draft_nest(const struct draft *draft, struct nest *nest);
bool draft_footprint(const struct draft *draft, struct yoke_range range,
                     struct footprint *footprint, struct spans *spans);

#endif
