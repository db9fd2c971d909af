/* What `yoke cc` leaves in an object file for each lifted loop, and how the runtime finds it. */
#ifndef YOKE_LOOP_H
#define YOKE_LOOP_H

#include <yoke/call.h>
#include <yoke/shape.h>

/* Covers this file, call.h and shape.h. */
enum { YOKE_LOOP_ABI = 2 };

enum { YOKE_MAX_ARGUMENTS = 256 };

/* In rising order of width within each architecture. */
enum yoke_isa {
    YOKE_ISA_SCALAR,
    YOKE_ISA_SSE2,
    YOKE_ISA_AVX2,
    YOKE_ISA_AVX512,
    YOKE_ISA_NEON,
    YOKE_ISA_WIDE, /* 64-byte vectors that cc lowers to whatever the processor has */
    YOKE_ISA_COUNT
};

enum yoke_language { YOKE_LANGUAGE_CUDA, YOKE_LANGUAGE_OPENCL, YOKE_LANGUAGE_COUNT };

/* What a device's arithmetic must offer for a loop to give the same bits there. */
enum {
    YOKE_NEEDS_DOUBLE = 1,
    YOKE_NEEDS_FLOAT = 2,         /* with denormals */
    YOKE_NEEDS_FLOAT_DIVISION = 4 /* and square root, correctly rounded */
};

enum {
    YOKE_LOOP_ANYWHERE = 1,
    YOKE_LOOP_UNEVEN = 2,    /* iterations differ in cost */
    YOKE_LOOP_DYNAMIC = 4,   /* the program asked for a dynamic or guided schedule */
    YOKE_LOOP_FLOAT_SUM = 8, /* the order of a reduction shows in its last bits */
    YOKE_LOOP_FAST_MATH = 16,
    YOKE_LOOP_INEXACT = 32,     /* more than its reductions may differ from cc's in the last bits */
    YOKE_LOOP_EITHER_ZERO = 64, /* it takes the least or the greatest of reals */
    YOKE_LOOP_NOWAIT = 128,
    YOKE_LOOP_ROWS = 256, /* one of its arrays has a `spacing` */
    /* CPU kernels keep the order of its iterations and of their accesses. With the parts that
     * OpenMP would give to each thread, it then needs no proof that they are independent. */
    YOKE_LOOP_ORDERED = 512,
    YOKE_LOOP_INDIRECT = 1024,  /* its shape has a YOKE_TERM_LOAD */
    YOKE_LOOP_ATOMIC = 2048,    /* it updates elements that other threads update too */
    YOKE_LOOP_EXACT_SUM = 4096, /* one of its sums has `terms` */
    YOKE_LOOP_MEETS = 8192,     /* a team must run it as one launch, or those would vary */
    /* It is ordered only because data decides what it reads, of arrays that it does not name when
     * it writes, and the program has not asked for a static schedule. Threads may take any parts.
     */
    YOKE_LOOP_ONLY_GATHERS = 16384
};

/* Runs a block of iterations, and folds their reductions into `sums`. */
typedef void yoke_kernel_function(const union yoke_value *arguments, const struct yoke_block *block,
                                  union yoke_value *sums);

/* Scratch memory for a kernel: the calling thread's own, aligned to a page. */
enum { YOKE_WORKSPACE_BYTES = 4 << 20 };
char *yoke_workspace(void);

struct yoke_cpu_kernel {
    yoke_kernel_function *run; /* null if not built for this instruction set */
    int grain;                 /* it is fastest on multiples of this many iterations... */
    int grain_dimension;       /* ...of this dimension */
};

/* The program's own OpenMP, which is the only thread pool: libyoke links none. */
struct yoke_team {
    void (*fork)(void (*work)(void *context, int thread, int threads), void *context, int threads);
    int (*default_threads)(void);
    int (*current_threads)(void);
    int (*in_parallel)(void);
};

/* A reduction's variable. */
struct yoke_sum {
    const char *name;
    int real_bytes; /* 0 for an integer */
    int is_shared;  /* the loop as written updates it in place, under `atomic` or `critical` */
    /* Under -fyoke-exact, kernels store each iteration's term in this array, which the runtime
     * provides, and leave the sum alone. Otherwise -1. */
    int terms;
    int multiplies;
};

struct yoke_loop {
    unsigned long hash; /* names the loop on every rank */
    const char *file;
    int line;
    unsigned flags, needs;
    int dimensions, argument_count, sum_count;
    struct yoke_shape shape;
    const struct yoke_team *team;
    struct yoke_cpu_kernel cpu[YOKE_ISA_COUNT];

    /* Each defines `yoke_kernel`; backend.h gives its parameters. Null at the vector level. */
    const char *sources[YOKE_LANGUAGE_COUNT];

    const struct yoke_sum *sums;
    void (*clear_sums)(union yoke_value *sums);
    void (*merge_sums)(union yoke_value *sums, const union yoke_value *more);

    int number; /* set by the runtime: counts from 1, and 0 means unregistered */

    /* Gives samples the compiler's estimate of their cost. It reads only what those iterations
     * would, and writes nothing else. Null if the compiler can tell no iteration from another. */
    void (*estimate)(const union yoke_value *arguments, const long *counts,
                     struct yoke_sample *samples, int count);
};

/* Each object file calls these as it is loaded and unloaded. */
void yoke_register(int abi, struct yoke_loop *loops, int count);
void yoke_unregister(struct yoke_loop *loops, int count);

#endif
