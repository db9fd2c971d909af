/* A zoom into the Mandelbrot set, as a video: `zoom [FRAMES] >zoom.y4m`.
 *
 * Frames go to the ranks, and each frame's loop runs on its rank's vector units and GPUs. */
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 320, HEIGHT = 240 };

struct view {
    double x, y, scale;
    int depth;
};

static void render(unsigned char *pixels, struct view view)
{
    double left = view.x - view.scale * WIDTH / 2, top = view.y - view.scale * HEIGHT / 2;
    double scale = view.scale;
    int depth = view.depth;
#pragma omp parallel for collapse(2)
    for (int row = 0; row < HEIGHT; row++) {
        for (int column = 0; column < WIDTH; column++) {
            double a = left + column * scale, b = top + row * scale, x = 0, y = 0;
            int steps = 0;
            for (; steps < depth && x * x + y * y < 4; steps++) {
                double next = x * x - y * y + a;
                y = 2 * x * y + b;
                x = next;
            }
            pixels[row * WIDTH + column] = steps < depth ? steps * 3 : 0;
        }
    }
}

int main(int argc, char **argv)
{
    long frames = argc > 1 ? strtol(argv[1], NULL, 10) : 100;
    struct view view = {-0.743643887, 0.131825904, 3.0 / WIDTH, 50};
    printf("YUV4MPEG2 W%d H%d F25:1 Cmono\n", WIDTH, HEIGHT);

#pragma yoke stream
    for (long frame = 0; frame < frames; frame++, view.scale *= 0.93, view.depth += 5) {
        unsigned char pixels[WIDTH * HEIGHT];
#pragma yoke stage replicate name(render) in(view)out(pixels) cost(view.depth)
        render(pixels, view);
#pragma yoke stage name(write) in(pixels)
        {
            puts("FRAME");
            fwrite(pixels, 1, sizeof pixels, stdout);
        }
    }
    return 0;
}
