/* A matrix's first singular vector by the power method: products with it and with its transpose. */
#include "bench.h"

static void step(int n, const double *a, double *x, double *y)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int j = 0; j < n; j++)
            sum += a[i * n + j] * x[j];
        y[i] = sum;
    }
#pragma omp parallel for
    for (int j = 0; j < n; j++) {
        double sum = 0;
        for (int i = 0; i < n; i++)
            sum += a[i * n + j] * y[i];
        x[j] = sum;
    }
    double first = x[0];
    for (int j = 0; j < n; j++)
        x[j] /= first;
}

int main(int argc, char **argv)
{
    const int n = size_or(1000, argc, argv), steps = 250;
    uint64_t seed = 1;
    double *a = random_doubles((size_t)n * n, -1, 1, &seed), *x = random_doubles(n, 0, 1, &seed),
           *y = allocate(n, sizeof *y);
    for (int i = 0; i < steps; i++)
        step(n, a, x, y);
    print_checksum(x, n * sizeof *x);
    free(a);
    free(x);
    free(y);
    return 0;
}
