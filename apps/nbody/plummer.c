/* After Aarseth, Hénon and Wielen (1974). It uses no function but the square root, so a seed gives
 * the same bits everywhere. */
#include "nbody/formats.h"

#include <math.h>

/* The outermost thousandth of the mass would reach without bound. */
static const double MASS_KEPT = 0.999;

/* The scale radius that makes the virial radius 1. */
static const double RADIUS = 3 * M_PI / 16;

static double uniform(uint64_t *random)
{
    return (double)(next_random(random) >> 11) * 0x1p-53;
}

static void point_anywhere(uint64_t *random, double length, double *vector)
{
    double square;
    do {
        square = 0;
        for (int k = 0; k < AXES; k++) {
            vector[k] = 2 * uniform(random) - 1;
            square += vector[k] * vector[k];
        }
    } while (square > 1 || square == 0);
    for (int k = 0; k < AXES; k++)
        vector[k] *= length / sqrt(square);
}

/* In scale radii. The mass within r is c³ for c = r / sqrt(1 + r²), and the largest of three
 * uniform numbers is distributed as the cube root of one. */
static double draw_radius(uint64_t *random)
{
    for (;;) {
        double c = 0;
        for (int draw = 0; draw < 3; draw++)
            c = fmax(c, uniform(random));
        if (c * c * c < MASS_KEPT)
            return c / sqrt(1 - c * c);
    }
}

/* As a part q of the speed of escape. Its density, q² (1 - q²)^(7/2), stays below 0.1. */
static double draw_speed(uint64_t *random)
{
    for (;;) {
        double q = uniform(random), rest = 1 - q * q;
        if (0.1 * uniform(random) < q * q * rest * rest * rest * sqrt(rest))
            return q;
    }
}

void plummer_rows(int count, uint64_t seed, double gravity, struct rows *rows)
{
    double mean[COLUMNS] = {0};
    rows->place_name = "body";
    for (int i = 0; i < count; i++) {
        struct row row = {.values[MASS] = 1.0 / count, .place = i + 1};
        double r = draw_radius(&seed), escape = sqrt(2 * gravity / RADIUS / sqrt(1 + r * r));
        point_anywhere(&seed, r * RADIUS, row.values + POSITION);
        point_anywhere(&seed, draw_speed(&seed) * escape, row.values + VELOCITY);
        rows_add(rows, &row, NULL, &(struct yoke_status){0});
        for (int c = POSITION; c < COLUMNS; c++)
            mean[c] += row.values[c] / count;
    }
    for (int i = 0; i < rows->count; i++)
        for (int c = POSITION; c < COLUMNS; c++)
            rows->items[i].values[c] -= mean[c];
}
