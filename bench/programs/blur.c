/* An image filter on bytes: a 5 by 5 convolution that repeats the pixels at the edges. */
#include "bench.h"

static int clamp(int value, int least, int most)
{
    return value < least ? least : value > most ? most : value;
}

static void convolve(int width, int height, const int weights[5][5], const uint8_t *from,
                     uint8_t *to)
{
#pragma omp parallel for
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            int sum = 128;
            for (int dy = -2; dy <= 2; dy++)
                for (int dx = -2; dx <= 2; dx++)
                    sum += weights[dy + 2][dx + 2] *
                           from[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
            to[y * width + x] = (uint8_t)clamp(sum >> 8, 0, 255);
        }
    }
}

int main(int argc, char **argv)
{
    static const int GAUSSIAN[5][5] = {{1, 4, 6, 4, 1},
                                       {4, 16, 24, 16, 4},
                                       {6, 24, 36, 24, 6},
                                       {4, 16, 24, 16, 4},
                                       {1, 4, 6, 4, 1}};
    const int width = size_or(1920, argc, argv), height = width * 9 / 16, passes = 24;
    uint64_t seed = 1;
    uint8_t *image = random_bytes((size_t)width * height, 256, &seed),
            *other = allocate((size_t)width * height, 1);
    for (int pass = 0; pass < passes; pass += 2) {
        convolve(width, height, GAUSSIAN, image, other);
        convolve(width, height, GAUSSIAN, other, image);
    }
    print_checksum(image, (size_t)width * height);
    free(image);
    free(other);
    return 0;
}
