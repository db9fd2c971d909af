/* What must move for a range of iterations to run in another memory. Pure: it copies nothing. */
#ifndef YOKE_MEMORY_FOOTPRINT_H
#define YOKE_MEMORY_FOOTPRINT_H

#include "memory/box.h"
#include "memory/nest.h"

/* Arrays that overlap during a launch form one span, and share one buffer elsewhere. A span has
 * the number of its first array. */
struct spans {
    unsigned char of_array[YOKE_MAX_ARRAYS];
    bool aligned; /* every access is, as a GPU requires */
};

/* From the nest of the whole launch. */
struct spans spans_of(const struct nest *nest);

enum direction {
    MOVE_IN = 1,
    MOVE_OUT = 2,
    MOVE_CHANGES = MOVE_IN | MOVE_OUT /* some of it may be written: the rest must stay untouched */
};

struct move {
    struct box box;
    int span;
    enum direction direction;
    bool speculative; /* part of it may never be touched, and so may not be mapped */
};

/* Of one access alone, with no span. `declared` says that its array is known to be mapped. */
struct move move_of(const struct reach *reach, bool declared);

struct footprint {
    struct interval hulls[YOKE_MAX_ARRAYS]; /* by span; low > high where it is not touched */
    struct move *moves;
    int count;
};

struct iterations {
    const struct yoke_loop *loop;
    const union yoke_value *arguments;
    const long *counts;
    struct yoke_range range;
    index_reader *reader; /* may be null */
};

/* Returns false if the accesses have no bound, or memory ran out. Either way it is to be freed. */
bool footprint_of(struct footprint *footprint, const struct iterations *iterations,
                  const struct spans *spans);
/* Keeps only the spans whose bits are set. */
void footprint_keep(struct footprint *footprint, uint64_t spans);

void footprint_free(struct footprint *footprint);
int64_t footprint_bytes(const struct footprint *footprint, enum direction direction);

#endif
