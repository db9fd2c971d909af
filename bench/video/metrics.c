/* metrics WIDTH HEIGHT FRAMES BITS: prints every measure of `yoke video`, to the bit, for made-up
 * grey frames. It needs no FFmpeg, so the GPU pack can run it anywhere. */
#include "video/measure.h"

#include <stdio.h>
#include <stdlib.h>

/* A ramp that moves, with noise that is stronger on the distorted side. */
static void paint(const struct picture *picture, void *samples, enum side side, long frame)
{
    const struct plane *plane = picture->planes;
    for (long y = 0; y < plane->height; y++) {
        for (long x = 0; x < plane->width; x++) {
            long at = y * plane->width + x;
            uint32_t noise = (uint32_t)(at * (at + frame)) * 2654435761U >> (side ? 18 : 20);
            uint32_t level =
                ((uint32_t)(x + 2 * y + 3 * frame) % 128 * 384 + noise) >> (16 - picture->depth);
            if (picture->depth > 8)
                ((uint16_t *)samples)[at] = (uint16_t)level;
            else
                ((uint8_t *)samples)[at] = (uint8_t)level;
        }
    }
}

int main(int argc, char **argv)
{
    enum { PAINTED = 2 }; /* frames, which then take turns */
    if (argc != 5) {
        fputs("usage: metrics WIDTH HEIGHT FRAMES BITS\n", stderr);
        return 2;
    }
    int width = (int)strtol(argv[1], NULL, 10), height = (int)strtol(argv[2], NULL, 10);
    int frames = (int)strtol(argv[3], NULL, 10), depth = (int)strtol(argv[4], NULL, 10);
    long stride = depth > 8 ? 2 * width : width;
    uint8_t *samples = grow_or_end(NULL, PAINTED * SIDES, (size_t)(stride * height));
    struct picture pictures[PAINTED][SIDES];
    for (int frame = 0; frame < PAINTED; frame++) {
        for (enum side side = REFERENCE; side < SIDES; side++) {
            uint8_t *own = samples + (frame * SIDES + side) * stride * height;
            pictures[frame][side] =
                (struct picture){{{own, stride, width, height}}, 1, depth, false};
            paint(&pictures[frame][side], own, side, frame);
        }
    }
    struct meter meter = {0};
    for (int frame = 0; frame < frames; frame++) {
        const struct picture *pair = pictures[frame % PAINTED];
        double values[MEASURES];
        measure_pair(&meter, PAIR_METRICS, &pair[REFERENCE], &pair[DISTORTED], values);
        measure_alone(&meter, LONE_METRICS, &pair[DISTORTED], values);
        for (int i = 0; i < MEASURES; i++)
            printf("%a%c", values[i], i < MEASURES - 1 ? ' ' : '\n');
    }
    meter_free(&meter);
    free(samples);
    return 0;
}
