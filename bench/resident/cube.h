/* Steps of a seven-point stencil on a cube. */
#ifndef BENCH_CUBE_H
#define BENCH_CUBE_H

#include "../programs/bench.h"

enum { USUAL_SIDE = 160, STEPS = 200 };

/* Planes 1 to `planes` - 2 of `to`. */
void diffuse(int planes, int side, const double *from, double *to);

static inline double *seeded_cube(size_t cells)
{
    double *cube = allocate(cells, sizeof *cube);
    uint64_t seed = 1;
    for (size_t i = 0; i < cells; i++)
        cube[i] = next_fraction(&seed);
    return cube;
}

#endif
