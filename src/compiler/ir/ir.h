/* The typed form of one lifted loop, on which everything after the front end works.
 *
 * Expressions are pure, every conversion is explicit, and every operand may be evaluated: what C
 * would skip sits under an IF. There are no pointers: memory is an array and an offset in bytes.
 * There is no `continue` and no `goto`. */
#ifndef YOKE_IR_IR_H
#define YOKE_IR_IR_H

#include "base/arena.h"
#include "base/common.h"

#include <stdio.h>
#include <yoke/loop.h>

enum type {
    TYPE_TRUTH, /* the result of a comparison; a mask in vector code */
    TYPE_I8,
    TYPE_U8,
    TYPE_I16,
    TYPE_U16,
    TYPE_I32,
    TYPE_U32,
    TYPE_I64,
    TYPE_U64,
    TYPE_F32,
    TYPE_F64
};

int type_bytes(enum type type);
const char *type_name(enum type type);   /* as kernels spell it: f64 */
const char *type_c_name(enum type type); /* as C does: double */
bool type_is_float(enum type type);
bool type_is_signed(enum type type);
bool type_holds(enum type wide, enum type narrow); /* converting loses nothing */
enum type type_signed_of_bytes(int bytes);

enum reduction {
    REDUCE_NONE,
    REDUCE_ADD,
    REDUCE_MULTIPLY,
    REDUCE_BIT_AND,
    REDUCE_BIT_OR,
    REDUCE_BIT_XOR,
    REDUCE_AND,
    REDUCE_OR,
    REDUCE_MIN,
    REDUCE_MAX
};

enum variable_kind {
    VARIABLE_LOCAL,    /* private to an iteration, or a reduction's partial result */
    VARIABLE_ARGUMENT, /* evaluated by the host before the launch */
    VARIABLE_COUNTER   /* changed only by its FOR */
};

struct variable {
    int id;
    const char *name;
    enum type type;
    enum variable_kind kind;
    enum reduction reduction;   /* from the directive's clause, or else inferred */
    struct array *terms;        /* for an exact one; see analysis/exact.h */
    bool skips_nan;             /* it accumulates by fmin or fmax */
    const char *unless_reduced; /* for an inferred one: why the loop stays if it is none */
    const char *guard; /* for a shared one: the directive under which the host adds to it */

    int slot;            /* an argument's index in the launch */
    const char *source;  /* its C expression on the host; null if the launch finds it */
    const char *address; /* of the object that it reads, if a pointer could reach that; else null */
};

/* Entry N of the table is at `table + spacing * N`. The launch checks that the rows are evenly
 * spaced, and fills in the array's address and `stride`. */
struct rows {
    struct variable *table, *stride;
    const struct array *holder; /* the array in which the table lies */
    int spacing;
};

struct array {
    int id;
    const char *name;
    const char *source;      /* its address, as a C expression on the host */
    struct variable *extent; /* its size in bytes, if it is a declared object */
    int element_bytes;       /* as the user counts them; 0 if unknown */
    struct rows *rows;       /* set if it stands for the rows that a table points at */
    bool is_result;          /* carries a lastprivate value out */
    bool holds_terms;        /* of an exact sum; it counts as a result too */
    bool holds_indexes;      /* a launch reads it, to bound other accesses */
    bool per_thread;         /* each thread may well have its own */
    long scratch_bytes;      /* set if the host declares it, for one that the body does */
    bool apart;              /* no other array may overlap it */
};

enum op {
    OP_CONSTANT,
    OP_VARIABLE,
    OP_ANY, /* only in a `closed` form: a value that depends on data, or a load */
    OP_LOAD,
    OP_CALL,
    OP_CAST,
    OP_NEGATE,
    OP_COMPLEMENT,
    OP_NOT,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_REMAINDER,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    OP_BIT_AND,
    OP_BIT_OR,
    OP_BIT_XOR,
    OP_LESS,
    OP_LESS_EQUAL,
    OP_EQUAL,
    OP_NOT_EQUAL,
    OP_AND,
    OP_OR,
    OP_SELECT
};

struct expr {
    enum op op;
    enum type type;
    int operand_count;
    struct expr *operands[3]; /* a load's one operand is its offset */
    int64_t integer;
    double real;
    struct variable *variable;
    struct array *array;
    const struct math_function *function;

    int size;    /* nodes, counted as a tree; it saturates */
    bool stable; /* an integer made of constants, arguments and counters alone */

    /* The same value with locals replaced by their definitions, or by OP_ANY. See closed.h. */
    struct expr *closed;
};

enum { MAX_VARIABLES = 1024 };

struct variable_set {
    uint64_t words[MAX_VARIABLES / 64];
};

enum stmt_kind {
    STMT_ASSIGN, /* variable = value */
    STMT_STORE,  /* array[offset] = value */
    STMT_IF,     /* if (value) body else other */
    STMT_LOOP,   /* repeats body until a BREAK */
    STMT_FOR,    /* for (variable = first; value; variable += step) body */
    STMT_BREAK
};

struct lane_sum {
    struct variable *variable;
    enum reduction reduction;
};

/* What tells a loop's heavy iterations from its light ones before they run, so that like ones can
 * share a vector or a warp. The lists are copies of statements that write nothing. */
struct packing {
    struct stmt *lead;  /* what the guard needs */
    struct expr *guard; /* holds of the heavy ones; null if all may be */
    struct stmt *heavy; /* the list that only those run */
    struct stmt *inner; /* what `trips` needs, under the guard */
    struct expr *trips; /* an i32: of an inner loop; null if those are not known to differ */
    bool is_slow; /* that loop divides or gathers, which takes a vector far longer than a scalar */
    int least_waste; /* idle lane-trips for each iteration, above which sorting by them pays */
};

/* The vectors that an inner FOR's first pass copies to the workspace, for its later passes. */
struct stage {
    LIST(struct expr *) loads;
    int number;       /* among those under the same lanes */
    bool serves_rows; /* the passes are those of a strip of tiles, and not of one iteration */
};

/* How CPU kernels run a FOR whose iterations fill vector lanes. */
struct lanes {
    int widest_bytes; /* of the values that differ by lane */
    int vectors;      /* interleaved, to hide latency */
    int rows;         /* iterations of the enclosing loop, jammed into a register tile */
    int stages;       /* inner loops that have one */
    LIST(struct lane_sum) sums;
    struct variable_set in_order; /* scalar sums, to which the lanes add their terms one by one */
    bool has_in_order;
    struct packing *packing;   /* or null */
    struct straight *straight; /* if set, it is what runs in lanes */
};

struct stmt {
    enum stmt_kind kind;
    struct stmt *next;
    int line;
    struct variable *variable;
    struct array *array;
    union {
        struct {
            struct expr *value, *offset, *first, *step; /* step is an i64 */
        };
        struct expr *exprs[4]; /* null where absent */
    };
    struct stmt *body, *other;

    /* A FOR is either a dimension, whose range of iterations comes from the launch and which has
     * no `value`, or has the value `counter < limit` or `limit < counter`, or those with <=. */
    int dimension;             /* -1 if it is none */
    const struct stmt *update; /* it keeps the variable that the counter stands for; or null */
    bool descends;
    bool never_wraps;                /* it would be undefined */
    bool is_atomic;                  /* a STORE, with the load of the same element in its value */
    bool is_simd;                    /* its directive promises that lanes are independent */
    struct variable_set reorderable; /* sums that its `simd` directive names */
    long trips;                      /* about how many, if its bounds are constants; else 0 */

    struct variable_set live_before, live_after; /* see liveness.h */
    struct lanes *lanes;                         /* see layout.h */
    struct stage *stage;                         /* see stage.h */
    bool in_tile, in_grid;
};

enum premise_kind { PREMISE_WITHIN, PREMISE_NOT_ZERO, PREMISE_QUOTIENT, PREMISE_HIGH_BITS };

/* What must hold of a linear form throughout a run of trips. On the run's first trip the form goes
 * from `low` to `high`, as inner loops turn, and each trip adds `slope`. */
struct premise {
    enum premise_kind kind;
    struct expr *low, *high;
    int64_t slope, least, most;
    struct expr *divisor;                 /* for HIGH_BITS, it must be a power of two */
    struct variable *quotient, *multiple; /* the run's own; `multiple` is quotient * divisor */
};

/* A twin of a FOR, which does the same on the trips where its premises hold. */
struct straight {
    struct stmt loop;
    LIST(struct premise) premises;
};

struct kernel {
    struct arena *arena;
    struct stmt *body; /* one FOR: the outermost dimension */
    int dimensions;
    LIST(struct variable *) variables;
    LIST(struct array *) arrays;
    LIST(struct variable *) sums;
    struct variable *fatal; /* one of them: the first iteration that ends the program; or null */
    bool signed_wraps, fast_math, contracts; /* -fwrapv, -ffast-math and -ffp-contract */
    bool exact, aliases_freely; /* -fyoke-exact; -fno-strict-aliasing, or it copies bytes */
    bool never_packs;           /* -fyoke-pack=none */
    bool knows_thread;          /* it asks for its thread's number */
    bool ordered, only_gathers; /* see YOKE_LOOP_ORDERED and YOKE_LOOP_ONLY_GATHERS */
};

/* Building. Constants fold, and operands must already have the right types. */

/* Past MAX_VARIABLES these still succeed; `kernel_is_too_large` then tells analysis to stop. */
struct variable *new_variable(struct kernel *kernel, const char *name, enum type type,
                              enum variable_kind kind);
/* The one for a C expression of the host's, which is made if need be. */
struct variable *find_argument(struct kernel *kernel, const char *name, const char *source,
                               enum type type);
bool kernel_is_too_large(const struct kernel *kernel);
struct stmt *new_stmt(struct kernel *kernel, enum stmt_kind kind, int line);
struct stmt *new_assign(struct kernel *kernel, int line, struct variable *to, struct expr *value);
struct stmt *new_if(struct kernel *kernel, int line, struct expr *condition, struct stmt *body);

struct expr *ir_integer(struct kernel *kernel, enum type type, int64_t value);
struct expr *ir_real(struct kernel *kernel, enum type type, double value);
struct expr *ir_variable(struct kernel *kernel, struct variable *variable);
struct expr *ir_any(struct kernel *kernel, enum type type);
struct expr *ir_load(struct kernel *kernel, enum type type, struct array *array,
                     struct expr *offset);
struct expr *ir_call(struct kernel *kernel, const struct math_function *function,
                     struct expr *const *arguments);
struct expr *ir_cast(struct kernel *kernel, enum type type, struct expr *value);
struct expr *ir_unary(struct kernel *kernel, enum op op, struct expr *value);
struct expr *ir_binary(struct kernel *kernel, enum op op, struct expr *left, struct expr *right);
struct expr *ir_select(struct kernel *kernel, struct expr *condition, struct expr *yes,
                       struct expr *no);

/* As yoke_range counts them. */
struct expr *ir_iteration_number(struct kernel *kernel);

/* A fresh node like `model`, on other operands, with no folding. */
struct expr *ir_rebuild(struct kernel *kernel, const struct expr *model,
                        struct expr *const *operands);

const char *reduction_symbol(enum reduction reduction); /* as a clause spells it */
struct expr *reduction_identity(struct kernel *kernel, enum reduction reduction,
                                const struct variable *sum);
struct expr *reduction_merge(struct kernel *kernel, enum reduction reduction, struct expr *left,
                             struct expr *right);

#endif
