/* A random tenth of the iterations do heavy work. It prints a checksum, and its time on standard error. */
#include "../programs/bench.h"

enum { N = 1 << 20, STEPS = 200, LAUNCHES = 5 };

static float chance[N], result[N];

int main(void)
{
    unsigned state = 1;
    for (int i = 0; i < N; i++) {
        state = state * 1664525U + 1013904223U;
        chance[i] = (float)(state >> 8) / (1 << 24);
    }
    double start = 0, total = 0;
    for (int launch = -1; launch < LAUNCHES; launch++) {
        start = launch ? start : seconds();
#pragma omp parallel for
        for (int i = 0; i < N; i++) {
            float x = chance[i];
            if (x < 0.1F)
                for (int step = 0; step < STEPS; step++)
                    x = 3.7F * x * (1 - x);
            result[i] = x;
        }
    }
    fprintf(stderr, "%.9f\n", (seconds() - start) / LAUNCHES);
    for (int i = 0; i < N; i++)
        total += result[i];
    return printf("%a\n", total) < 0;
}
