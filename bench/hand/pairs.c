/* A body in each lane, and two vectors at a time. */
#include "vectors.h"

enum { VECTORS = 2, GROUP = VECTORS * FLOATS };

struct body {
    float x, y, z, mass;
};

void accelerate(int n, const struct body *bodies, float *ax, float *ay, float *az)
{
#pragma omp parallel for
    for (int first = 0; first < n; first += GROUP) {
        floats x[VECTORS], y[VECTORS], z[VECTORS];
        floats sx[VECTORS] = {0}, sy[VECTORS] = {0}, sz[VECTORS] = {0};
        for (int i = 0; i < GROUP; i++) {
            const struct body *own = &bodies[least(first + i, n - 1)];
            x[i / FLOATS][i % FLOATS] = own->x;
            y[i / FLOATS][i % FLOATS] = own->y;
            z[i / FLOATS][i % FLOATS] = own->z;
        }
        for (int j = 0; j < n; j++) {
            UNROLLED (v, VECTORS) {
                floats dx = bodies[j].x - x[v], dy = bodies[j].y - y[v], dz = bodies[j].z - z[v];
                floats squared = dx * dx + dy * dy + dz * dz + 0.01F;
                floats pull = bodies[j].mass / (squared * WIDEST(sqrt_ps)(squared));
                sx[v] += dx * pull;
                sy[v] += dy * pull;
                sz[v] += dz * pull;
            }
        }
        for (int i = 0; i < least(GROUP, n - first); i++) {
            ax[first + i] = sx[i / FLOATS][i % FLOATS];
            ay[first + i] = sy[i / FLOATS][i % FLOATS];
            az[first + i] = sz[i / FLOATS][i % FLOATS];
        }
    }
}
