/* Writes a loop whose iterations fill vector lanes, in GCC's vector extensions.
 *
 * The body is written once for each copy: each of `vectors` interleaved vectors, in each of `rows`
 * rows. A value that differs by lane is a vector for each copy, one that differs only by row is a
 * scalar for each row, and any other is one scalar. Where lanes part, a mask says which are
 * active. Code that could fault runs only while some lane is, and only for those lanes. */
#ifndef YOKE_EMIT_VECTOR_H
#define YOKE_EMIT_VECTOR_H

#include "compiler/analysis/variance.h"
#include "compiler/emit/isa.h"
#include "compiler/emit/scalar.h"

struct vector_target {
    const struct isa *isa;
    int glibc; /* N of glibc 2.N, which tells what libmvec has; 0 for another libc */
    const struct stmt *streamed; /* the store that may bypass the cache; see yoke_stream */
};

/* vector_loop.c: a printer's `override`, whose `context` is a vector_target. */
bool vector_override(struct printer *printer, struct stmt *stmt);

int vector_lanes(const struct isa *isa, const struct lanes *lanes);

/* The rest is shared by the vector emitter's own files. */

struct copy {
    int row, vector;
    int mask; /* the number of the mask in force, or 0 if all lanes are active */
};

struct vectoriser {
    struct printer *printer;
    struct writer *out;
    const struct vector_target *target;
    const struct stmt *loop, *row_loop; /* `row_loop` is null outside a tile */
    const struct lanes *layout;
    struct variance variance;
    struct variable_set widened; /* see mask_widened */
    int lanes, rows, vectors;
    int first_vector;           /* those before it are left out for now */
    int names;                  /* temporaries and masks so far */
    const struct stmt *skipped; /* a list that no active lane runs */
    const struct stage *stage;  /* of the inner loop being written */
    expr_list invariants;       /* worked out before the first pass */

    /* Of tiles that may overlap: the mask of the lanes that store, and how many rows do not. */
    int fresh_lanes;
    const char *stale_rows;
};

#define EACH_COPY(v, copy, in_force)                                                               \
    for (struct copy copy = {0, (v)->first_vector, in_force}; (copy).row < (v)->rows;              \
         (copy).vector = ((copy).vector + 1) % (v)->vectors, (copy).row += !(copy).vector)

/* vector_expr.c. These return the name of a temporary, or text that is as cheap. */
const char *vector_type(const struct vectoriser *v, enum type type);
enum type vector_held_type(const struct vectoriser *v, const struct variable *variable);
const char *vector_temporary(struct vectoriser *v, enum type type, const char *value);
const char *vector_name(const struct vectoriser *v, const struct variable *variable,
                        struct copy copy);
const char *vector_value(struct vectoriser *v, struct expr *expr, struct copy copy);
const char *row_value(const struct vectoriser *v, const struct expr *expr, int row); /* a scalar */
const char *vector_repeated(struct vectoriser *v, enum type type, const char *scalar);

/* vector_invariant.c. At least two trips must follow the declarations. */
void vector_declare_invariants(struct vectoriser *v);
const char *vector_invariant(const struct vectoriser *v, const struct expr *expr); /* or null */

/* vector_convert.c. Neither type is TYPE_TRUTH. */
const char *vector_convert(struct vectoriser *v, enum type to, enum type from, const char *value);
const char *vector_carrier(const struct vectoriser *v, enum type type); /* see yoke_carried */

/* vector_mask.c */
const char *mask_type(const struct vectoriser *v);
const char *mask_name(const struct vectoriser *v, int mask, struct copy copy);
const char *mask_lane(const struct vectoriser *v, const char *mask, int lane); /* 0 or 1 */
const char *mask_repeated(struct vectoriser *v, const char *truth);
const char *mask_first(struct vectoriser *v, const char *count); /* which may be any i64 */
const char *mask_compare(struct vectoriser *v, enum op op, enum type type, const char *left,
                         const char *right);
const char *mask_for_width(struct vectoriser *v, const char *mask, enum type type);
const char *mask_blend(struct vectoriser *v, enum type type, const char *mask, const char *yes,
                       const char *no);
const char *mask_as_number(struct vectoriser *v, enum type type, const char *mask);

/* The narrow integers that an inner loop only sets to one value for all lanes, as it does a count
 * of steps or the index of a minimum. Held as wide as a mask, they spare narrowing it each time. */
struct variable_set mask_widened(const struct vectoriser *v);

/* vector_memory.c */
bool vector_masks_natively(const struct isa *isa, enum type type);
const char *vector_load(struct vectoriser *v, struct expr *load, struct copy copy);
void vector_store(struct vectoriser *v, const struct stmt *store, const char *value,
                  struct copy copy);

/* vector_math.c */
const char *vector_call(struct vectoriser *v, const struct expr *call,
                        const char *const *arguments);

/* vector_loop.c: around the passes of a body, these set up and fold each lane's partial sums. */
struct vectoriser vector_start(struct printer *printer, const struct stmt *loop,
                               const struct stmt *row_loop, int vectors);
void vector_finish(struct vectoriser *v);

/* These write the trips from `NAME_trip` up to `NAME_trips`, and the counter on the first. */
void vector_trips(struct printer *printer, struct stmt *loop);
void vector_declare_counter(struct printer *printer, const struct stmt *loop);

/* The same, up to `NAME_end`, in less code: for the few trips that wider steps leave. */
void vector_end(struct printer *printer, struct stmt *loop);

/* vector_tile.c: all trips of a loop that is `in_tile`. */
void vector_tiles(struct printer *printer, struct stmt *rows);

/* vector_stage.c. Between opening and closing goes the loop's body. */
bool vector_stages(const struct vectoriser *v, const struct stmt *loop, int mask);
void vector_declare_stages(struct vectoriser *v); /* as empty */
void vector_open_stage(struct vectoriser *v, const struct stmt *loop);
void vector_close_stage(struct vectoriser *v);
const char *vector_staged(struct vectoriser *v, const struct expr *load,
                          struct copy copy); /* or null */

/* vector_runs.c: the same trips, of a loop that has a straight twin. */
void vector_runs(struct printer *printer, struct stmt *loop);

/* vector_pack.c: runs trips from `NAME_trip` on in packed batches, for as long as that pays. */
void vector_pack(struct printer *printer, struct stmt *loop);

/* How many trips a lane is past the one at which its copy's counter stands. */
const char *lane_distance(const struct vectoriser *v, struct copy copy, int lane);

/* vector_stmt.c: one pass of the loop's body over all copies, and its parts. */
void vector_body(struct vectoriser *v);
void vector_declare(struct vectoriser *v);
void vector_list(struct vectoriser *v, struct stmt *list, int mask);

/* A new mask of the first `count` lanes, counted across the interleaved vectors. */
int vector_first(struct vectoriser *v, const char *count);

/* A new mask of the active lanes for which `condition` holds; all of them if it is null. */
int vector_narrow(struct vectoriser *v, int mask, struct expr *condition);

#endif
