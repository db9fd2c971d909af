/* What every unit test needs: cmocka, and seeded choices. */
#ifndef YOKE_UNIT_TEST_H
#define YOKE_UNIT_TEST_H

#include "base/common.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

/* The seed is all that it takes to make the same case again. */
#define assert_for_seed(seed, condition)                                                           \
    do {                                                                                           \
        if (!(condition))                                                                          \
            fail_msg("seed %ld: %s", (long)(seed), #condition);                                    \
    } while (0)

/* How many seeds to try. UNIT_EFFORT=100 in the environment tries 100 times as many. */
static inline long rounds(long usual)
{
    const char *effort = getenv("UNIT_EFFORT");
    return usual * (effort ? MAX(strtol(effort, NULL, 10), 1) : 1);
}

/* Both ends are included. */
static inline long between(uint64_t *random, long low, long high)
{
    return high <= low ? low : low + (long)(next_random(random) % (uint64_t)(high - low + 1));
}

static inline bool one_in(uint64_t *random, long count)
{
    return between(random, 1, count) == 1;
}

#define ONE_OF(random, array) ((array)[between(random, 0, COUNT(array) - 1)])

#endif
