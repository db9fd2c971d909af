/* 2,000 trivial iterations, launched 300,000 times. */
#include "bench.h"

static void add_scaled(int n, float scale, const float *x, float *y)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        y[i] += scale * x[i];
}

int main(void)
{
    const int n = 2000, launches = 300000;
    float *x = allocate(n, sizeof *x), *y = allocate(n, sizeof *y);
    uint64_t seed = 1;
    for (int i = 0; i < n; i++)
        x[i] = (float)next_fraction(&seed);
    for (int launch = 0; launch < launches; launch++)
        add_scaled(n, 1.0F / (float)(launch + 1), x, y);
    print_checksum(y, n * sizeof *y);
    free(x);
    free(y);
    return 0;
}
