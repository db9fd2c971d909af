/* What the benchmark programs share. Each prints a result that the harness checks against cc's. */
#ifndef BENCH_H
#define BENCH_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        abort();
    return memory;
}

static inline double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* The first argument, if there is one. */
static inline int size_or(int usual, int argc, char **argv)
{
    return argc > 1 ? (int)strtol(argv[1], NULL, 10) : usual;
}

/* In [0, 1). */
static inline double next_fraction(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (double)(*state >> 11) * 0x1p-53;
}

/* An array of `count` numbers from `least` up to `most`. */
static inline double *random_doubles(size_t count, double least, double most, uint64_t *state)
{
    double *numbers = allocate(count, sizeof *numbers);
    for (size_t i = 0; i < count; i++)
        numbers[i] = least + (most - least) * next_fraction(state);
    return numbers;
}

static inline float *random_floats(size_t count, double least, double most, uint64_t *state)
{
    float *numbers = allocate(count, sizeof *numbers);
    for (size_t i = 0; i < count; i++)
        numbers[i] = (float)(least + (most - least) * next_fraction(state));
    return numbers;
}

static inline uint8_t *random_bytes(size_t count, int below, uint64_t *state)
{
    uint8_t *numbers = allocate(count, 1);
    for (size_t i = 0; i < count; i++)
        numbers[i] = (uint8_t)(below * next_fraction(state));
    return numbers;
}

static inline void print_checksum(const void *data, size_t bytes)
{
    const unsigned char *byte = data;
    uint64_t sums[2] = {0, 0};
    for (size_t i = 0; i < bytes; i++) {
        sums[0] += byte[i];
        sums[1] += sums[0];
    }
    printf("%016lx%016lx\n", sums[0], sums[1]);
}

#endif
