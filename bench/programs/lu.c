/* Gaussian elimination without pivoting, on a matrix whose diagonal dominates. */
#include "bench.h"

static void factorise(int n, double *a)
{
    for (int k = 0; k < n - 1; k++) {
#pragma omp parallel for
        for (int i = k + 1; i < n; i++) {
            a[i * n + k] /= a[k * n + k];
            for (int j = k + 1; j < n; j++)
                a[i * n + j] -= a[i * n + k] * a[k * n + j];
        }
    }
}

int main(int argc, char **argv)
{
    const int n = size_or(1300, argc, argv);
    uint64_t seed = 1;
    double *a = random_doubles((size_t)n * n, 0, 1, &seed);
    for (int i = 0; i < n; i++)
        a[i * n + i] += n;
    factorise(n, a);
    print_checksum(a, sizeof *a * n * n);
    free(a);
    return 0;
}
