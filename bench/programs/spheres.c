/* Ray casting: each pixel finds the nearest sphere, and whether another shades it. */
#include "bench.h"

#include <math.h>

struct point {
    float x, y, z;
};

struct sphere {
    struct point centre;
    float radius;
};

static float dot(struct point a, struct point b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static struct point along(struct point from, struct point way, float length)
{
    return (struct point){from.x + length * way.x, from.y + length * way.y,
                          from.z + length * way.z};
}

/* How far the ray goes before it enters the sphere; negative if it never does. */
static float meeting(struct point from, struct point way, const struct sphere *sphere)
{
    struct point gap = along(sphere->centre, from, -1);
    float middle = dot(gap, way);
    float inside = middle * middle - dot(gap, gap) + sphere->radius * sphere->radius;
    return inside < 0 ? -1 : middle - sqrtf(inside);
}

static void render(int side, int count, const struct sphere *spheres, float *image)
{
    const struct point eye = {0, 0, 0}, light = {0.48F, 0.6F, -0.64F};
#pragma omp parallel for schedule(dynamic)
    for (int y = 0; y < side; y++) {
        for (int x = 0; x < side; x++) {
            struct point way = {(float)x / (float)side - 0.5F, (float)y / (float)side - 0.5F, 1};
            way = along(eye, way, 1 / sqrtf(dot(way, way)));
            float least = INFINITY, shade = 0;
            int nearest = -1;
            for (int s = 0; s < count; s++) {
                float distance = meeting(eye, way, &spheres[s]);
                if (distance > 0 && distance < least) {
                    least = distance;
                    nearest = s;
                }
            }
            if (nearest >= 0) {
                struct point hit = along(eye, way, least);
                shade =
                    dot(along(hit, spheres[nearest].centre, -1), light) / spheres[nearest].radius;
                for (int s = 0; s < count && shade > 0; s++)
                    if (meeting(hit, light, &spheres[s]) > 0)
                        shade = 0;
            }
            image[y * side + x] = shade;
        }
    }
}

int main(int argc, char **argv)
{
    const int side = size_or(1200, argc, argv), count = 100;
    struct sphere *spheres = allocate(count, sizeof *spheres);
    float *image = allocate((size_t)side * side, sizeof *image);
    uint64_t seed = 1;
    for (int s = 0; s < count; s++) {
        spheres[s].centre.x = (float)(12 * next_fraction(&seed) - 6);
        spheres[s].centre.y = (float)(12 * next_fraction(&seed) - 6);
        spheres[s].centre.z = (float)(6 * next_fraction(&seed) + 10);
        spheres[s].radius = (float)(0.6 * next_fraction(&seed) + 0.2);
    }
    render(side, count, spheres, image);
    print_checksum(image, sizeof *image * side * side);
    free(spheres);
    free(image);
    return 0;
}
