/* A graph kernel: PageRank, where each page pulls from those that link to it. A few have many. */
#include "bench.h"

static void spread(int n, const int *first, const int *source, const int *links, const double *from,
                   double *to)
{
#pragma omp parallel for schedule(dynamic, 256)
    for (int page = 0; page < n; page++) {
        double sum = 0;
        for (int k = first[page]; k < first[page + 1]; k++)
            sum += from[source[k]] / links[source[k]];
        to[page] = 0.15 / n + 0.85 * sum;
    }
}

int main(int argc, char **argv)
{
    const int n = size_or(100000, argc, argv), steps = 100;
    int *first = allocate(n + 1, sizeof *first), *links = allocate(n, sizeof *links);
    uint64_t seed = 1;
    for (int page = 0; page < n; page++)
        first[page + 1] = first[page] + (int)(2 / (next_fraction(&seed) + 0.001));
    int *source = allocate(first[n], sizeof *source);
    for (int k = 0; k < first[n]; k++) {
        source[k] = (int)(next_fraction(&seed) * n);
        links[source[k]]++;
    }
    double *rank = random_doubles(n, 0, 2.0 / n, &seed), *other = allocate(n, sizeof *other);
    for (int step = 0; step < steps; step += 2) {
        spread(n, first, source, links, rank, other);
        spread(n, first, source, links, other, rank);
    }
    print_checksum(rank, n * sizeof *rank);
    void *all[] = {first, links, source, rank, other};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        free(all[i]);
    return 0;
}
