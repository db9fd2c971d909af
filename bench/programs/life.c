/* Conway's game of life, on bytes, in a world that wraps around. */
#include "bench.h"

static void generation(int n, const uint8_t *from, uint8_t *to)
{
#pragma omp parallel for
    for (int y = 0; y < n; y++) {
        for (int x = 0; x < n; x++) {
            int up = (y + n - 1) % n * n, here = y * n, down = (y + 1) % n * n;
            int left = (x + n - 1) % n, right = (x + 1) % n;
            int near = from[up + left] + from[up + x] + from[up + right] + from[here + left] +
                       from[here + right] + from[down + left] + from[down + x] + from[down + right];
            to[here + x] = near == 3 || (near == 2 && from[here + x]);
        }
    }
}

int main(int argc, char **argv)
{
    const int n = size_or(1000, argc, argv), generations = 120;
    uint64_t seed = 1;
    uint8_t *world = random_bytes((size_t)n * n, 2, &seed), *other = allocate((size_t)n * n, 1);
    for (int i = 0; i < generations; i += 2) {
        generation(n, world, other);
        generation(n, other, world);
    }
    print_checksum(world, (size_t)n * n);
    free(world);
    free(other);
    return 0;
}
