/* Builds the tables of <yoke/shape.h> from a kernel whose closed forms are known. */
#ifndef YOKE_ANALYSIS_SHAPE_H
#define YOKE_ANALYSIS_SHAPE_H

#include "compiler/ir/query.h"

struct shape_scope {
    struct yoke_scope scope;
    const struct stmt *loop; /* layout adds flags to it later; null for a guard */
};

struct shape {
    LIST(struct yoke_term) terms;
    LIST(struct shape_scope) scopes;
    LIST(struct yoke_access) accesses;

    /* The host's expression for each argument after the arrays, and its type. */
    LIST(struct variable *) scalars;

    bool uneven;                   /* iterations differ in cost */
    const struct array *scattered; /* one whose accesses have no bound unless indexes are read... */
    const struct array *scattered_write; /* ...one that is written so, declared or not... */
    const struct array *unbounded;       /* ...and one whose accesses have none even then */
    bool reads_indexes;
    bool too_large;
};

/* Also gives each argument its slot. */
struct shape *shape_of(struct kernel *kernel);

/* What one node costs, its operands aside, as a scope counts that. */
unsigned own_operations(const struct expr *expr);

/* Kernels will keep the array's one element in a register through the loop. */
void shape_note_held(struct shape *shape, const struct stmt *loop, const struct array *array);

#endif
