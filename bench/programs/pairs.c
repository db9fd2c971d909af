/* All pairs: gravity between every two bodies, with an inner sum and a square root. */
#include "bench.h"

#include <math.h>

#ifndef REAL
#define REAL float
#define SQRT sqrtf
#endif

struct body {
    REAL x, y, z, mass;
};

#ifdef BY_HAND
void accelerate(int n, const struct body *bodies, REAL *ax, REAL *ay, REAL *az);
#else
static void accelerate(int n, const struct body *bodies, REAL *ax, REAL *ay, REAL *az)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        REAL sx = 0, sy = 0, sz = 0;
        for (int j = 0; j < n; j++) {
            REAL dx = bodies[j].x - bodies[i].x;
            REAL dy = bodies[j].y - bodies[i].y;
            REAL dz = bodies[j].z - bodies[i].z;
            REAL squared = dx * dx + dy * dy + dz * dz + (REAL)0.01;
            REAL pull = bodies[j].mass / (squared * SQRT(squared));
            sx += dx * pull;
            sy += dy * pull;
            sz += dz * pull;
        }
        ax[i] = sx;
        ay[i] = sy;
        az[i] = sz;
    }
}
#endif

int main(int argc, char **argv)
{
    const int n = size_or(8192, argc, argv), steps = 16;
    struct body *bodies = allocate(n, sizeof *bodies);
    REAL *ax = allocate(n, sizeof *ax), *ay = allocate(n, sizeof *ay),
         *az = allocate(n, sizeof *az);
    uint64_t seed = 1;
    for (int i = 0; i < n; i++) {
        bodies[i].x = (REAL)next_fraction(&seed);
        bodies[i].y = (REAL)next_fraction(&seed);
        bodies[i].z = (REAL)next_fraction(&seed);
        bodies[i].mass = (REAL)(next_fraction(&seed) / n);
    }
    for (int step = 0; step < steps; step++) {
        accelerate(n, bodies, ax, ay, az);
        for (int i = 0; i < n; i++) {
            bodies[i].x += ax[i] / 256;
            bodies[i].y += ay[i] / 256;
            bodies[i].z += az[i] / 256;
        }
    }
    print_checksum(bodies, n * sizeof *bodies);
    free(bodies);
    free(ax);
    free(ay);
    free(az);
    return 0;
}
