/* The order in which a plan lays out a launch's iterations: as they are, or in legs that are sorted
 * from heavy and uniform to light or irregular. A *position* counts along that order, from the
 * beginning of the range. Pure. */
#ifndef YOKE_SCHEDULE_ORDER_H
#define YOKE_SCHEDULE_ORDER_H

#include "schedule/load.h"

enum { MOST_LEGS = 32 };

struct leg {
    struct yoke_range iterations;
    long position;
    double shift; /* from the load before an iteration to the load before its position */
};

struct order {
    const struct load *load;
    struct leg legs[MOST_LEGS];
    int count;
};

void order_keep(struct order *order, const struct load *load, struct yoke_range range);

/* Cuts fall on multiples of the grain. If that takes more than `most_legs`, the order is kept. */
void order_sort(struct order *order, const struct load *load, struct yoke_range range, long grain,
                int most_legs);

/* As load_before and load_reaching, by position. */
double order_before(const struct order *order, long position);
double order_reaching(const struct order *order, double sum);

/* The iterations at the first of some positions, as far as they are consecutive. */
struct yoke_range order_iterations(const struct order *order, struct yoke_range positions);

#endif
