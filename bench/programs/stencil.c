/* A five-point stencil on arrays far larger than any cache. */
#include "bench.h"

#ifdef BY_HAND
void smooth(int n, const double *from, double *to);
#else
static void smooth(int n, const double *from, double *to)
{
#pragma omp parallel for
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            to[i * n + j] = 0.25 * (from[(i - 1) * n + j] + from[(i + 1) * n + j] +
                                    from[i * n + j - 1] + from[i * n + j + 1]);
}
#endif

int main(int argc, char **argv)
{
    const int n = size_or(4000, argc, argv), steps = 80;
    const size_t count = (size_t)n * n;
    double *from = allocate(count, sizeof *from), *to = allocate(count, sizeof *to);
    uint64_t seed = 1;
    for (size_t i = 0; i < count; i++)
        from[i] = next_fraction(&seed);
    for (int step = 0; step < steps; step++) {
        smooth(n, from, to);
        double *swap = from;
        from = to;
        to = swap;
    }
    print_checksum(from, count * sizeof *from);
    free(from);
    free(to);
    return 0;
}
