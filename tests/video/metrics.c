/* Gaussian SSIM and MS-SSIM against their definitions, worked out directly in doubles. */
#include "unit/support/test.h"
#include "video/measure.h"

#include <math.h>

enum { WIDTH = 184, HEIGHT = 179 };

static double planes[SIDES][HEIGHT][WIDTH];

static void add_window(int left, int top, double peak, double *whole, double *structure)
{
    double weight = 0, a = 0, b = 0, aa = 0, bb = 0, ab = 0, bell[11];
    for (int i = 0; i < 11; i++)
        bell[i] = exp(-(i - 5) * (i - 5) / (2 * 1.5 * 1.5));
    for (int y = 0; y < 11; y++) {
        for (int x = 0; x < 11; x++) {
            double w = bell[x] * bell[y], p = planes[0][top + y][left + x],
                   q = planes[1][top + y][left + x];
            weight += w;
            a += w * p;
            b += w * q;
            aa += w * p * p;
            bb += w * q * q;
            ab += w * p * q;
        }
    }
    a /= weight;
    b /= weight;
    double c1 = pow(0.01 * peak, 2), c2 = pow(0.03 * peak, 2);
    double contrast =
        (2 * (ab / weight - a * b) + c2) / (aa / weight - a * a + bb / weight - b * b + c2);
    *structure += contrast;
    *whole += contrast * (2 * a * b + c1) / (a * a + b * b + c1);
}

/* Uses up the planes. */
static void by_definition(double peak, double *gssim, double *msssim)
{
    static const double WEIGHTS[] = {0.0448, 0.2856, 0.3001, 0.2363, 0.1333};
    *msssim = 1;
    for (int scale = 0; scale < COUNT(WEIGHTS); scale++) {
        int width = WIDTH >> scale, height = HEIGHT >> scale;
        double whole = 0, structure = 0, count = (width - 10) * (height - 10);
        for (int y = 0; y < height - 10; y++)
            for (int x = 0; x < width - 10; x++)
                add_window(x, y, peak, &whole, &structure);
        if (scale == 0)
            *gssim = whole / count;
        *msssim *= pow((scale == 4 ? whole : structure) / count, WEIGHTS[scale]);
        for (double(*plane)[HEIGHT][WIDTH] = planes; plane < planes + SIDES; plane++)
            for (int y = 0; y < height - 1; y += 2)
                for (int x = 0; x < width - 1; x += 2)
                    (*plane)[y / 2][x / 2] = ((*plane)[y][x] + (*plane)[y][x + 1] +
                                              (*plane)[y + 1][x] + (*plane)[y + 1][x + 1]) /
                                             4;
    }
}

static void check_depth(int depth)
{
    static uint16_t shorts[SIDES][HEIGHT][WIDTH];
    static _Alignas(4) uint8_t bytes[SIDES][HEIGHT][WIDTH];
    uint64_t random = (uint64_t)depth;
    double peak = (1 << depth) - 1, gssim = NAN, msssim, values[MEASURES];
    struct picture pictures[SIDES];
    for (enum side side = REFERENCE; side < SIDES; side++) {
        for (int y = 0; y < HEIGHT; y++) {
            for (int x = 0; x < WIDTH; x++) {
                double level = 0.5 + 0.3 * sin(x / (7 + 0.1 * side)) * cos(y / 11.0) +
                               (double)between(&random, 0, 99) * side / 1000;
                planes[side][y][x] = shorts[side][y][x] = (uint16_t)(level * peak);
                bytes[side][y][x] = (uint8_t)shorts[side][y][x];
            }
        }
        struct plane plane = {depth > 8 ? (const uint8_t *)shorts[side]
                                        : (const uint8_t *)bytes[side],
                              depth > 8 ? 2 * WIDTH : WIDTH, WIDTH, HEIGHT};
        pictures[side] = (struct picture){{plane}, 1, depth, true};
    }
    struct meter meter = {0};
    measure_pair(&meter, GSSIM | MSSSIM, &pictures[REFERENCE], &pictures[DISTORTED], values);
    meter_free(&meter);
    by_definition(peak, &gssim, &msssim);
    assert_for_seed(depth, gssim < 0.9 && fabs(values[V_GSSIM] - gssim) < 2e-6);
    assert_for_seed(depth, msssim < 0.99 && fabs(values[V_MSSSIM] - msssim) < 2e-6);
}

TEST(gaussian_metrics_meet_their_definitions)
{
    check_depth(8);
    check_depth(16);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(gaussian_metrics_meet_their_definitions)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
