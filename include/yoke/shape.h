/* A loop's shape: its nest, its guards and its subscripts, as tables that the compiler writes.
 * The runtime evaluates them on a launch's real arguments, to prove the iterations independent
 * and to find the bytes that a range of them touches. */
#ifndef YOKE_SHAPE_H
#define YOKE_SHAPE_H

enum { YOKE_MAX_DEPTH = 8, YOKE_MAX_SCOPES = 256, YOKE_MAX_ACCESSES = 256, YOKE_MAX_ARRAYS = 64 };

enum yoke_term_op {
    YOKE_TERM_CONSTANT, /* value */
    YOKE_TERM_ARGUMENT, /* value is the argument's index */
    YOKE_TERM_COUNTER,  /* value is the depth of the counter's loop */
    YOKE_TERM_ANY,      /* some value of the type: it depends on data */
    YOKE_TERM_CAST,
    YOKE_TERM_ADD,
    YOKE_TERM_SUBTRACT,
    YOKE_TERM_MULTIPLY,
    YOKE_TERM_DIVIDE,
    YOKE_TERM_REMAINDER,
    YOKE_TERM_SHIFT_LEFT,
    YOKE_TERM_SHIFT_RIGHT,
    YOKE_TERM_BIT_AND,
    YOKE_TERM_BIT_OR,
    YOKE_TERM_BIT_XOR,
    YOKE_TERM_MIN,
    YOKE_TERM_MAX,
    YOKE_TERM_LESS,
    YOKE_TERM_EQUAL,
    YOKE_TERM_NOT,
    YOKE_TERM_SELECT,
    YOKE_TERM_LOAD /* value is an array that the loop does not write; the operand is an offset */
};

enum {
    YOKE_TERM_SIGNED = 1,
    YOKE_TERM_WRAPS = 2, /* overflow is defined, so it may really happen */
    YOKE_TERM_EXACT = 4  /* kernels compute this in 64 bits, so it must not wrap */
};

/* An integer expression. Operands are indexes of other terms. Truth values have one bit. */
struct yoke_term {
    unsigned char op, bits, flags;
    unsigned short operands[3];
    long value;
};

enum yoke_scope_kind {
    YOKE_SCOPE_DIMENSION, /* a loop that the OpenMP directive shares out */
    YOKE_SCOPE_COUNTED,   /* an inner loop with a counter */
    YOKE_SCOPE_REPEAT,    /* any other loop */
    YOKE_SCOPE_GUARD
};

enum {
    YOKE_SCOPE_LANES = 1,       /* CPU kernels run its iterations side by side */
    YOKE_SCOPE_GRID = 2,        /* GPU kernels do */
    YOKE_SCOPE_BREAKS = 4,      /* it may end early */
    YOKE_SCOPE_DESCENDS = 8,    /* its counter falls */
    YOKE_SCOPE_NEVER_WRAPS = 16 /* that would be undefined */
};

/* Scopes are listed outermost first; the first ones are the dimensions. */
struct yoke_scope {
    unsigned char kind, flags;
    short parent;                        /* -1 for the outermost */
    unsigned short counter, first, step; /* terms, for a loop with a counter */
    unsigned short condition;            /* a term that holds inside, if counted or a guard */
    unsigned operations;                 /* the cost of one pass, inner scopes aside */
};

enum yoke_access_kind {
    YOKE_ACCESS_READ,
    YOKE_ACCESS_WRITE,
    YOKE_ACCESS_REREAD,  /* a read of what the same iteration wrote: nothing moves for it */
    YOKE_ACCESS_CAPTURED /* a variable passed by value, which the loop must not write */
};

struct yoke_access {
    unsigned char kind, bytes;
    unsigned short scope;
    unsigned short argument; /* the pointer */
    unsigned short offset;   /* a term, in bytes */
    /* If not 0, kernels keep the element in a register through the loop at this depth. */
    unsigned short held_from;
    unsigned char is_real; /* float or double */
    unsigned char flags;
};

enum {
    YOKE_ACCESS_SCATTERED = 1, /* data decides its address */
    YOKE_ACCESS_TYPED = 2,     /* C's rules keep it from objects of another type */
    YOKE_ACCESS_WHOLE = 4      /* what is captured is a variable, and no part of a larger object */
};

enum {
    YOKE_ARRAY_APART = 1,   /* kernels keep its elements in registers: no other may overlap it */
    YOKE_ARRAY_FRESH = 2,   /* made for this launch, so that no other can overlap it */
    YOKE_ARRAY_INDEXES = 4, /* a YOKE_TERM_LOAD reads it */
    YOKE_ARRAY_TERMS = 8,   /* see yoke_sum */
    YOKE_ARRAY_SCRATCH = 16 /* it stands for one that the body declares */
};

/* The first arguments of a launch point at its arrays. */
struct yoke_array {
    const char *name;
    short extent; /* the argument that holds its size in bytes, or -1 if unknown */
    unsigned char flags;
    int element_bytes; /* for messages */
    /* If `spacing` is not 0, the array stands for evenly spaced rows. The pointer to row N is at
     * argument `table` + spacing * N. The runtime sets the array's argument, and `stride`. */
    int spacing;
    short table, stride;
};

struct yoke_shape {
    const struct yoke_term *terms;
    const struct yoke_scope *scopes;
    const struct yoke_access *accesses;
    const struct yoke_array *arrays;
    const unsigned short *inputs; /* the arguments on which all this depends */
    int scope_count, access_count, array_count, input_count;
};

#endif
