/* The calls that `yoke cc` splices into a program in place of a loop.
 *
 * The compiler pastes this file into preprocessed text, so it is C89, includes nothing and needs
 * no macro. yoke's targets are LP64: a long has 64 bits. */
#ifndef YOKE_CALL_H
#define YOKE_CALL_H

enum { YOKE_MAX_DIMENSIONS = 4, YOKE_MAX_SUMS = 16 };

/* One argument or one reduction's value. Integers of every width are extended into `integer`. */
union yoke_value {
    long integer;
    double f64;
    float f32;
    void *pointer;
};

/* Iterations are numbered from 0 in source order, through all collapsed dimensions. */
struct yoke_range {
    long begin, end;
};

/* A rectangle of iterations, as iteration numbers per dimension. */
struct yoke_block {
    long begin[YOKE_MAX_DIMENSIONS], end[YOKE_MAX_DIMENSIONS];
};

struct yoke_loop;
struct yoke_check;

struct yoke_call {
    struct yoke_loop *loop;
    union yoke_value *arguments;
    union yoke_value *sums; /* the reduction variables, before and after */
    long counts[YOKE_MAX_DIMENSIONS];
    unsigned long probed[2];  /* pages that yoke_peek has found readable; they start as 0 */
    struct yoke_check *check; /* starts null */
    int follow_up;            /* starts as 0; set if yoke_follow_up is due */
    int obstacle;             /* starts as 0; the runtime notes here why the call must decline */
    int has_rows; /* starts as 0; the runtime has looked at the tables of row pointers */
    long chunk;   /* of the schedule clause, or 0 */
    const char
        *watched; /* the loop's place if the code around it is watched, else null; see watch.h */
};

/* Reads an integer for the loop. Unless every iteration is `sure` to, it may not be there. */
unsigned long yoke_peek(struct yoke_call *call, unsigned long address, int bytes, int sure);

/* An iteration, and what the loop's `#pragma yoke cost` says of it. */
struct yoke_sample {
    long iteration;
    double cost;
};

/* Before a launch or a meeting: returns how many samples the caller is to give a cost. */
int yoke_pick_samples(const struct yoke_call *call, struct yoke_sample **samples);

/* Sets one of `sums` to the identity of its operator. */
void yoke_clear_sum(struct yoke_call *call, int index);

/* Runs a whole loop, with at most `threads` of this rank's threads (0: OpenMP's default).
 * Returns 0, having done nothing, when the caller must run the loop as written. */
int yoke_launch(struct yoke_call *call, int threads);

/* Follows a launch or a part that has run as written, once its results are where a kernel would
 * have put them. The runtime may be timing it, or comparing it with a kernel's run on a copy. */
void yoke_follow_up(struct yoke_call *call);

/* A loop inside a team that already exists is cut into parts, which the program's OpenMP deals
 * out. Each thread keeps one of these. */
struct yoke_parts {
    long count, iterations;
    long size; /* 0: one even part per thread */
    int threads;
    struct yoke_range left; /* of the part in hand */
    int may_meet, met;      /* see yoke_meet */
    union yoke_value totals[YOKE_MAX_SUMS];
};

void yoke_cut_parts(struct yoke_parts *parts, const struct yoke_call *call);

/* If `may_meet`, each thread calls this before it takes parts. Should the whole team come with the
 * same arguments, they run the loop as one launch, and the parts have only its sums to hand back.
 * `identity` is the address of a reduction's shared variable, if there is one. */
void yoke_meet(struct yoke_parts *parts, struct yoke_call *call, const void *identity);

/* Returns 0 when the caller must run the part as written, block by block. */
int yoke_run_part(struct yoke_parts *parts, struct yoke_call *call, long part);
int yoke_next_block(struct yoke_parts *parts, const struct yoke_call *call,
                    struct yoke_block *block);

#endif
