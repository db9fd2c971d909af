/* How a launch's work is spread over its iterations. Pure.
 *
 * Load is counted in average iterations, so a whole launch's load is its length. */
#ifndef YOKE_SCHEDULE_LOAD_H
#define YOKE_SCHEDULE_LOAD_H

#include <yoke/call.h>

/* The iterations before `at` have the load `sum`. Between two knots all are alike. */
struct knot {
    double at, sum;
};

/* A zeroed one is even. Knots rise in both members. */
struct load {
    struct knot *knots;
    int count, capacity;
};

extern const struct load EVEN_LOAD;

static inline long range_length(struct yoke_range range)
{
    return range.end - range.begin;
}

/* Each is the inverse of the other. */
double load_before(const struct load *load, double at);
double load_reaching(const struct load *load, double sum);

double load_of(const struct load *load, struct yoke_range range);

/* Makes room for `count` knots, which the caller fills. */
struct knot *load_resize(struct load *load, int count);

/* Scales knots whose sums start at 0, in any unit, to average iterations. */
void load_normalise(struct load *load);

/* Writes `count` knots of equal load apart that describe a range alone. */
void load_excerpt(const struct load *load, struct yoke_range range, struct knot *knots, int count);

#endif
