/* Evaluates a shape's terms on a launch's arguments.
 *
 * With the arguments known, most subscripts are linear in the loops' trip numbers. What is not,
 * or depends on data, widens into an interval. Every answer covers all that can really happen. */
#ifndef YOKE_MEMORY_FORM_H
#define YOKE_MEMORY_FORM_H

#include <stdbool.h>
#include <stdint.h>
#include <yoke/loop.h>

/* Both ends are included. */
struct interval {
    int64_t low, high;
};

static inline int64_t interval_bytes(struct interval bytes)
{
    return bytes.high - bytes.low + 1;
}

/* Nothing known lies beyond this, so sums of two never overflow. */
#define FORM_LIMIT (INT64_C(1) << 61)

/* The sum of strides[k] times the trip number of loop k, plus something in `rest`. */
struct form {
    bool known;
    struct interval rest;
    int64_t strides[YOKE_MAX_DEPTH];
};

/* On trip t its value is origin + step * t. */
struct counter {
    bool known;
    int scope;
    int64_t origin, step;
    struct interval trips;
};

enum { MAX_CONSTRAINTS = 8 };

/* What is known inside one scope. */
struct context {
    bool empty; /* it is never reached */
    bool exact; /* it is reached for every combination of trips */
    int depth, constraint_count;
    struct counter counters[YOKE_MAX_DEPTH];
    struct form constraints[MAX_CONSTRAINTS]; /* forms of several counters that can be >= 0 */
};

/* Integers in the program's memory: `count` of them, `stride` bytes apart. */
struct scan {
    int64_t address, stride, count;
    int bytes;
    bool is_signed;
};

/* Gives the least and the greatest of them, or returns false if it cannot. */
typedef bool index_reader(const struct scan *scan, struct interval *range);

struct evaluation {
    const struct yoke_term *terms;
    const union yoke_value *arguments;
    long steps;
    bool invalid; /* kernels would not compute what the source does, or this took too long */
    index_reader *reader; /* if it is null, what is loaded may be anything */
    const struct yoke_array *arrays;
};

static inline int64_t floor_divide(int64_t a, int64_t positive)
{
    return a / positive - (a % positive < 0);
}

static inline int64_t ceiling_divide(int64_t a, int64_t positive)
{
    return -floor_divide(-a, positive);
}

struct form form_between(int64_t low, int64_t high);
struct form form_sum(const struct form *a, const struct form *b, int64_t scale); /* a + scale * b */
bool form_is_constant(const struct form *form);
bool form_range(const struct form *form, const struct context *context, struct interval *range);

struct interval term_limits(const struct yoke_term *term);
struct form evaluate(struct evaluation *evaluation, const struct context *context, int index);

/* assume.c: narrows a context by what is known to hold. */
void assume(struct evaluation *evaluation, struct context *context, int index, bool truth);
void assume_at_most(struct evaluation *evaluation, struct context *context, int left, int right,
                    int margin);

#endif
