/* The calls that `yoke cc` splices into a program in place of a loop.
 *
 * The compiler pastes this file into preprocessed text, so it is C89, includes nothing and needs
 * no macro. yoke's targets are LP64: a long has 64 bits. */
#ifndef YOKE_CALL_H
#define YOKE_CALL_H

enum { YOKE_MAX_DIMENSIONS = 4 };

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
    struct yoke_check *check; /* starts null; set if yoke_check is due */
    int unreadable;           /* it has found one that is not, so the launch declines */
};

/* Reads an integer that the loop may never read, and so may not be there. */
unsigned long yoke_peek(struct yoke_call *call, unsigned long address, int bytes);

/* Runs a whole loop, with at most `threads` of this rank's threads (0: OpenMP's default).
 * Returns 0, having done nothing, when the caller must run the loop as written. */
int yoke_launch(struct yoke_call *call, int threads);

/* Under YOKE_CHECK a launch or a part runs on a copy, and then declines. Once the caller has run
 * it as written and put the results where a kernel would have, this compares the two. */
void yoke_check(struct yoke_call *call);

/* A loop inside a team that already exists is cut into parts, which the program's OpenMP deals
 * out. Each thread keeps one of these. */
struct yoke_parts {
    long count, iterations;
    long size; /* 0: one even part per thread */
    int threads;
    struct yoke_range left; /* of the part in hand */
};

/* `chunk` is the schedule clause's, or 0. */
void yoke_cut_parts(struct yoke_parts *parts, const struct yoke_call *call, long chunk);

/* Returns 0 when the caller must run the part as written, block by block. */
int yoke_run_part(struct yoke_parts *parts, struct yoke_call *call, long part);
int yoke_next_block(struct yoke_parts *parts, const struct yoke_call *call,
                    struct yoke_block *block);

#endif
