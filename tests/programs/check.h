/* What the test programs share. They print results, which must be those of a plain cc build.
 *
 * A comment on each loop's pragma gives the level that the loop must reach. ", checked" after it
 * means that the launch's own check must turn some of its launches away; ", inner", that it is part
 * of the loop around it. */
#ifndef YOKE_TESTS_CHECK_H
#define YOKE_TESTS_CHECK_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static inline uint32_t next_number(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 33);
}

/* Seeded values in [-100, 100), none of them whole for long. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FILL(type, array, count)                                                                   \
    for (size_t filled = 0; filled < (size_t)(count); filled++)                                    \
    ((type *)(array))[filled] = (type)((int)(next_number() % 20000) - 10000) / (type)100
// NOLINTEND(bugprone-macro-parentheses)

static inline void *zeroed(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        abort();
    return memory;
}

static inline void show(const char *name, const void *data, size_t bytes)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < bytes; i++)
        hash = (hash ^ ((const unsigned char *)data)[i]) * 0x100000001b3U + (hash >> 40);
    printf("%s %016lx\n", name, hash);
}

#define SHOW(array) show(__func__, array, sizeof(array))

#endif
