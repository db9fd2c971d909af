/* Escape time: the Mandelbrot set, whose inner loop runs as long as the data says. */
#include "bench.h"

#ifndef REAL
#define REAL double
#endif

#ifdef BY_HAND
void draw(int width, int height, int most, int *image);
#else
static void draw(int width, int height, int most, int *image)
{
#pragma omp parallel for schedule(dynamic)
    for (int row = 0; row < height; row++) {
        for (int column = 0; column < width; column++) {
            REAL cx = -2 + 3 * (REAL)column / (REAL)width, cy = -1 + 2 * (REAL)row / (REAL)height;
            REAL x = 0, y = 0;
            int steps = 0;
            while (x * x + y * y <= 4 && steps < most) {
                REAL next = x * x - y * y + cx;
                y = 2 * x * y + cy;
                x = next;
                steps++;
            }
            image[row * width + column] = steps;
        }
    }
}
#endif

int main(int argc, char **argv)
{
    const int width = size_or(1920, argc, argv), height = width * 2 / 3;
    int *image = allocate((size_t)width * height, sizeof *image);
    draw(width, height, 2000, image);
    print_checksum(image, sizeof *image * width * height);
    free(image);
    return 0;
}
