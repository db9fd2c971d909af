/* Acoustic waves in a cube: a 25-point stencil of the eighth order. */
#include "bench.h"

enum { REACH = 4 };

static const float WEIGHTS[REACH + 1] = {-205.0F / 72, 8.0F / 5, -1.0F / 5, 8.0F / 315,
                                         -1.0F / 560};

static void advance(int n, const float *speed, const float *now, float *other)
{
#pragma omp parallel for collapse(2)
    for (int z = REACH; z < n - REACH; z++) {
        for (int y = REACH; y < n - REACH; y++) {
            for (int x = REACH; x < n - REACH; x++) {
                int at = (z * n + y) * n + x;
                float curve = 3 * WEIGHTS[0] * now[at];
                for (int r = 1; r <= REACH; r++)
                    curve +=
                        WEIGHTS[r] * (now[at + r] + now[at - r] + now[at + r * n] +
                                      now[at - r * n] + now[at + r * n * n] + now[at - r * n * n]);
                other[at] = 2 * now[at] - other[at] + speed[at] * curve;
            }
        }
    }
}

int main(int argc, char **argv)
{
    const int n = size_or(100, argc, argv), steps = 400;
    const size_t count = (size_t)n * n * n;
    uint64_t seed = 1;
    float *speed = random_floats(count, 0.05, 0.1, &seed),
          *even = random_floats(count, 0, 1, &seed), *odd = random_floats(count, 0, 1, &seed);
    for (int step = 0; step < steps; step += 2) {
        advance(n, speed, even, odd);
        advance(n, speed, odd, even);
    }
    print_checksum(even, count * sizeof *even);
    free(speed);
    free(even);
    free(odd);
    return 0;
}
