/* A random tenth of the iterations do heavy work. It prints a checksum, and its time on standard
 * error. */
#include "../programs/bench.h"

enum { STEPS = 200, LAUNCHES = 5 };

int main(int argc, char **argv)
{
    int n = size_or(1 << 20, argc, argv);
    float *chance = allocate(n, sizeof *chance), *result = allocate(n, sizeof *result);
    unsigned state = 1;
    for (int i = 0; i < n; i++) {
        state = state * 1664525U + 1013904223U;
        chance[i] = (float)(state >> 8) / (1 << 24);
    }
    double start = 0, total = 0;
    for (int launch = -1; launch < LAUNCHES; launch++) {
        start = launch ? start : seconds();
#pragma omp parallel for
        for (int i = 0; i < n; i++) {
            float x = chance[i];
            if (x < 0.1F)
                for (int step = 0; step < STEPS; step++)
                    x = 3.7F * x * (1 - x);
            result[i] = x;
        }
    }
    fprintf(stderr, "%.9f\n", (seconds() - start) / LAUNCHES);
    for (int i = 0; i < n; i++)
        total += result[i];
    free(chance);
    free(result);
    return printf("%a\n", total) < 0;
}
