/* The program that yoke builds. Its time runs until the result is back in its own memory. */
#include "cube.h"

#include <omp.h>

static double *advance(int side, double *from, double *to)
{
    for (int step = 0; step < STEPS; step++) {
        diffuse(side, side, from, to);
        double *swap = from;
        from = to;
        to = swap;
    }
    return from;
}

int main(int argc, char **argv)
{
    const int side = size_or(USUAL_SIDE, argc, argv);
    const size_t cells = (size_t)side * side * side;
    double *first = seeded_cube(cells), *second = allocate(cells, sizeof *second);
    double start = omp_get_wtime();
    const double *result = advance(side, first, second);
    fprintf(stderr, "%f\n", omp_get_wtime() - start);
    print_checksum(result, cells * sizeof *result);
    free(first);
    free(second);
    return 0;
}
