/* Whether linear inequalities can hold together, by Fourier-Motzkin elimination. */
#ifndef YOKE_MEMORY_INEQUALITIES_H
#define YOKE_MEMORY_INEQUALITIES_H

#include "memory/form.h"

enum { MAX_UNKNOWNS = 2 * YOKE_MAX_DEPTH, MAX_INEQUALITIES = 160 };

/* The sum of factors[k] times unknown k, plus the constant, is not negative. */
struct inequality {
    int64_t factors[MAX_UNKNOWNS], constant;
};

struct inequalities {
    int count;
    struct inequality rows[MAX_INEQUALITIES];
};

/* One that does not fit is dropped, which can only turn a no into a maybe. */
void inequalities_add(struct inequalities *system, const struct inequality *row);

/* False means that no integers satisfy them all; true means that some may. Uses up the system. */
bool inequalities_may_hold(struct inequalities *system);

int64_t greatest_divisor(int64_t a, int64_t b);

#endif
