/* A filter of 101 taps along a signal. */
#include "bench.h"

static void filter(int n, int count, const float *taps, const float *from, float *to)
{
#pragma omp parallel for
    for (int i = 0; i <= n - count; i++) {
        float sum = 0;
        for (int t = 0; t < count; t++)
            sum += taps[t] * from[i + t];
        to[i] = sum;
    }
}

int main(int argc, char **argv)
{
    const int count = size_or(101, argc, argv), n = 500000, passes = 24;
    uint64_t seed = 1;
    float *taps = random_floats(count, 0, 2.0 / count, &seed),
          *signal = random_floats(n, -1, 1, &seed), *other = allocate(n, sizeof *other);
    for (int pass = 0; pass < passes; pass += 2) {
        filter(n, count, taps, signal, other);
        filter(n, count, taps, other, signal);
    }
    print_checksum(signal, n * sizeof *signal);
    free(taps);
    free(signal);
    free(other);
    return 0;
}
