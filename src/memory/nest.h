/* A loop's shape, evaluated for one block of its iterations: where each access can reach. */
#ifndef YOKE_MEMORY_NEST_H
#define YOKE_MEMORY_NEST_H

#include "memory/form.h"

struct reach {
    const struct yoke_access *access;
    const struct context *context;
    struct form address;
    struct interval hull; /* its first and last byte */
    bool clipped;         /* the hull was cut to the size of its declared array */
};

struct nest {
    const struct yoke_shape *shape;
    struct context *contexts; /* one for each scope */
    struct reach *reaches;    /* of the accesses that can happen */
    int reach_count;
    const union yoke_value *arguments;
    double work; /* operations in the whole block, roughly */
};

/* Returns false if kernels must not run on these arguments, or if memory ran out. Either way the
 * nest is to be freed. `reader` may be null. */
bool nest_evaluate(struct nest *nest, const struct yoke_shape *shape,
                   const union yoke_value *arguments, const struct yoke_block *block,
                   index_reader *reader);
void nest_free(struct nest *nest);

static inline bool intervals_meet(struct interval a, struct interval b)
{
    return a.low <= b.high && b.low <= a.high;
}

#endif
