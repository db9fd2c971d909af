/* `items even|uneven|trivial COUNT [CORES]` prints a checksum, and on standard error the seconds
 * that the loop took. A rank whose SLOWNESS is N does each item's work N times. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROUNDS_PER_MS = 400000 };

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static unsigned long mix(unsigned long x, long rounds)
{
    while (rounds--)
        x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9UL + 1;
    return x;
}

static unsigned long work(long n, long rounds)
{
    const char *slowness = getenv("SLOWNESS");
    volatile unsigned long seed = (unsigned long)n, result = 0;
    for (long i = slowness ? strtol(slowness, NULL, 10) : 1; i > 0; i--)
        result = mix(seed, rounds);
    return result;
}

/* A heavy tail, from 0.3 to 60 times the even load. */
static long uneven_rounds(long n)
{
    return 60L * ROUNDS_PER_MS / (long)(1 + (mix(n + 1, 3) >> 40) % 200);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    long count = strtol(argv[2], NULL, 10);
    int cores = argc > 3 ? (int)strtol(argv[3], NULL, 10) : 1;
    (void)cores; /* only a pragma uses it */
    unsigned long checksum = 0;
    double start_s = seconds();
    if (strcmp(argv[1], "trivial") == 0) {
#pragma yoke stream
        for (long n = 0; n < count; n++) {
            unsigned long result;
#pragma yoke stage replicate in(n)out(result) needs(cores : cores)
            result = mix(n, 2);
#pragma yoke stage in(result)
            checksum = checksum * 31 + result;
        }
    } else {
#pragma yoke stream
        for (long n = 0; n < count; n++) {
            long rounds = strcmp(argv[1], "even") == 0 ? ROUNDS_PER_MS : uneven_rounds(n);
            unsigned long result;
#pragma yoke stage replicate in(n, rounds)out(result) cost(rounds)
            result = work(n, rounds);
#pragma yoke stage in(result)
            checksum = checksum * 31 + result;
        }
    }
    fprintf(stderr, "%.6f\n", seconds() - start_s);
    printf("%lx\n", checksum);
    return 0;
}
