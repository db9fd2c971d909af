/* A matrix product in textbook order. The size is no power of two, which would slow the peers. */
#include "bench.h"

#ifdef BY_HAND
void multiply(int n, const double *a, const double *b, double *c);
#else
static void multiply(int n, const double *a, const double *b, double *c)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
    }
}
#endif

int main(int argc, char **argv)
{
    const int n = size_or(1000, argc, argv);
    const size_t count = (size_t)n * n;
    double *a = allocate(count, sizeof *a), *b = allocate(count, sizeof *b),
           *c = allocate(count, sizeof *c);
    uint64_t seed = 1;
    for (size_t i = 0; i < count; i++) {
        a[i] = next_fraction(&seed);
        b[i] = next_fraction(&seed) / n;
    }
    multiply(n, a, b, c);
    multiply(n, c, b, a);
    multiply(n, a, b, c);
    print_checksum(c, count * sizeof *c);
    free(a);
    free(b);
    free(c);
    return 0;
}
