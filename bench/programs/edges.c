/* An image filter on bytes: the length of Sobel's gradient. */
#include "bench.h"

#include <math.h>

static void sobel(int width, int height, const uint8_t *from, uint8_t *to)
{
#pragma omp parallel for
    for (int y = 1; y < height - 1; y++) {
        for (int x = 1; x < width - 1; x++) {
            const uint8_t *at = &from[y * width + x];
            int across = at[1 - width] + 2 * at[1] + at[1 + width] - at[-1 - width] - 2 * at[-1] -
                         at[width - 1];
            int down = at[width - 1] + 2 * at[width] + at[width + 1] - at[-width - 1] -
                       2 * at[-width] - at[1 - width];
            int length = (int)sqrtf((float)(across * across + down * down)) / 4;
            to[y * width + x] = (uint8_t)(length > 255 ? 255 : length);
        }
    }
}

int main(int argc, char **argv)
{
    const int width = size_or(1920, argc, argv), height = width * 9 / 16, passes = 100;
    uint64_t seed = 1;
    uint8_t *image = random_bytes((size_t)width * height, 256, &seed),
            *other = allocate((size_t)width * height, 1);
    for (int pass = 0; pass < passes; pass += 2) {
        sobel(width, height, image, other);
        sobel(width, height, other, image);
    }
    print_checksum(image, (size_t)width * height);
    free(image);
    free(other);
    return 0;
}
