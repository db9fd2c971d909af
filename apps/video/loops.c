/* A sum of reals over a plane goes down the columns of one strip of rows at a time. Each column is
 * an iteration, so the order of the additions is the same on every device. */
#include "video/loops.h"

#include <math.h>

enum { STRIP = 32, PADDING = 16 };

static int strips_in(int rows)
{
    return (rows + STRIP - 1) / STRIP;
}

static double deviation_of(double sum, double squares, double count)
{
    return sqrt(fmax(squares / count - (sum / count) * (sum / count), 0));
}

long byte_error(const uint8_t *a, long a_stride, const uint8_t *b, long b_stride, int width,
                int height)
{
    long total = 0;
#pragma omp parallel for reduction(+ : total)
    for (int y = 0; y < height; y++) {
        int row = 0;
        for (int x = 0; x < width; x++) {
            short difference = (short)(a[y * a_stride + x] - b[y * b_stride + x]);
            row += difference * difference;
        }
        total += row;
    }
    return total;
}

double float_error(const float *a, const float *b, int width, int height)
{
    long total = 0, count = (long)width * height;
#pragma omp parallel for reduction(+ : total)
    for (long i = 0; i < count; i++) {
        unsigned difference = (unsigned)(int)(a[i] - b[i]);
        total += difference * difference;
    }
    return (double)total;
}

int block_stride(int columns)
{
    return (columns - 1 + PADDING - 1) / PADDING * PADDING + PADDING;
}

/* One row of samples at a time: memory that is read in order arrives while the last is added up. */
long sum_blocks(const word *a, long a_stride, const word *b, long b_stride,
                const struct blocks *blocks)
{
    long columns = blocks->columns, rows = blocks->rows, stride = block_stride(blocks->columns);
    uint32_t *levels = blocks->levels, *products = blocks->products, *errors = blocks->errors;
    long total = 0;
#pragma omp parallel for reduction(+ : total)
    for (long y = 0; y < rows; y++) {
        uint32_t row_error = 0; /* just enough for the widest picture */
        for (long x = 0; x < stride; x++)
            levels[y * stride + x] = products[y * stride + x] = errors[y * stride + x] = 0;
        for (long row = 0; row < 4; row++) {
            for (long x = 0; x < columns; x++) {
                uint32_t p = a[(4 * y + row) * a_stride + x], q = b[(4 * y + row) * b_stride + x];
                uint32_t p0 = p & 255, p1 = p >> 8 & 255, p2 = p >> 16 & 255, p3 = p >> 24;
                uint32_t q0 = q & 255, q1 = q >> 8 & 255, q2 = q >> 16 & 255, q3 = q >> 24;
                uint32_t error = (p0 - q0) * (p0 - q0) + (p1 - q1) * (p1 - q1) +
                                 (p2 - q2) * (p2 - q2) + (p3 - q3) * (p3 - q3);
                levels[y * stride + x] += p0 + p1 + p2 + p3 + ((q0 + q1 + q2 + q3) << 16);
                products[y * stride + x] += p0 * q0 + p1 * q1 + p2 * q2 + p3 * q3;
                errors[y * stride + x] += error;
                row_error += error;
            }
        }
        total += row_error;
    }
    return total;
}

static inline uint32_t window_of(const uint32_t *sums, long at, long stride)
{
    return sums[at] + sums[at + 1] + sums[at + stride] + sums[at + stride + 1];
}

/* The sum is in fixed point, where the order is free. A row's is in two ints, which fill twice as
 * many lanes as a long. */
double block_similarity(const struct blocks *blocks)
{
    enum { C1 = 416, C2 = 235963, ONE = 1 << 30 }; /* 64 (0.01 * 255)^2; 64 * 63 (0.03 * 255)^2 */
    int windows = blocks->columns - 1, padded = block_stride(blocks->columns) - PADDING;
    long rows = blocks->rows, stride = block_stride(blocks->columns), total = 0;
    const uint32_t *levels = blocks->levels, *products = blocks->products, *errors = blocks->errors;
#pragma omp parallel for reduction(+ : total)
    for (long y = 0; y < rows - 1; y++) {
        int high = 0, low = 0;
        for (int x = 0; x < padded; x++) {
            uint32_t both = window_of(levels, y * stride + x, stride);
            int a = (int)(both & 0xffff), b = (int)(both >> 16), gap = (a - b) * (a - b);
            int product = (int)window_of(products, y * stride + x, stride);
            int error = (int)window_of(errors, y * stride + x, stride);
            int light = 2 * a * b + C1, shared = 2 * (64 * product - a * b) + C2;
            float similarity = (float)light * (float)shared /
                               ((float)(light + gap) * (float)(shared + 64 * error - gap));
            int fixed = (int)((x < windows ? similarity : 0) * ONE);
            high += fixed >> 15;
            low += fixed & 32767;
        }
        total += high * 32768L + low;
    }
    return (double)total / ONE;
}

static inline double deep_window_of(const double *sums, long at, long columns)
{
    return sums[at] + sums[at + 1] + sums[at + columns] + sums[at + columns + 1];
}

double deep_similarity(const float *a, const float *b, int width, int height, double peak,
                       double *sums)
{
    long columns = width / 4, rows = height / 4, count = columns * rows;
    double *a_sums = sums, *b_sums = sums + count, *products = sums + 2 * count;
    double *errors = sums + 3 * count, total = 0;
    double c1 = round(64e-4 * peak * peak), c2 = round(64 * 63 * 9e-4 * peak * peak);
#pragma omp parallel for
    for (long y = 0; y < rows; y++) {
        for (long x = 0; x < columns; x++) {
            double a_sum = 0, b_sum = 0, product = 0, error = 0;
            for (int row = 0; row < 4; row++) {
                for (int column = 0; column < 4; column++) {
                    long at = (4 * y + row) * width + 4 * x + column;
                    double p = a[at], q = b[at];
                    a_sum += p;
                    b_sum += q;
                    product += p * q;
                    error += (p - q) * (p - q);
                }
            }
            a_sums[y * columns + x] = a_sum;
            b_sums[y * columns + x] = b_sum;
            products[y * columns + x] = product;
            errors[y * columns + x] = error;
        }
    }
#pragma omp parallel for collapse(2) reduction(+ : total)
    for (long y = 0; y < rows - 1; y++) {
        for (long x = 0; x < columns - 1; x++) {
            long at = y * columns + x;
            double p = deep_window_of(a_sums, at, columns), q = deep_window_of(b_sums, at, columns);
            double light = 2 * p * q + c1, gap = (p - q) * (p - q);
            double shared = 2 * (64 * deep_window_of(products, at, columns) - p * q) + c2;
            total += light * shared /
                     ((light + gap) * (shared + 64 * deep_window_of(errors, at, columns) - gap));
        }
    }
    return total;
}

void sum_columns(const uint8_t *restrict from, long stride, int width, int height, bool is_deep,
                 uint32_t *restrict sums)
{
    enum { RUN = 256 };
    for (int left = 0; left < width; left += RUN) {
        int count = width - left < RUN ? width - left : RUN;
        uint16_t narrow[RUN] = {0};
        for (int y = 0; y < height && !is_deep; y++)
            for (int x = 0; x < count; x++)
                narrow[x] += from[y * stride + left + x];
        for (int x = 0; x < count; x++)
            sums[left + x] = narrow[x];
    }
    for (int y = 0; y < height && is_deep; y++)
        for (int x = 0; x < width; x++)
            sums[x] += ((const uint16_t *)(from + y * stride))[x];
}

/* The small addend keeps a product that should be whole from falling just short. */
static inline float level_of(float sample, float black, float span, float gain)
{
    float above = sample < black ? 0 : sample - black;
    return (float)(int)((above > span ? span : above) * gain + 0.0005F);
}

void widen_bytes(const uint8_t *from, long stride, int width, int height, struct levels levels,
                 float *to)
{
    float black = levels.black, span = levels.span, gain = levels.gain;
#pragma omp parallel for
    for (long y = 0; y < height; y++)
        for (long x = 0; x < width; x++)
            to[y * width + x] = level_of(from[y * stride + x], black, span, gain);
}

void widen_shorts(const uint16_t *from, long stride, int width, int height, struct levels levels,
                  float *to)
{
    float black = levels.black, span = levels.span, gain = levels.gain;
#pragma omp parallel for
    for (long y = 0; y < height; y++)
        for (long x = 0; x < width; x++)
            to[y * width + x] = level_of(from[y * stride + x], black, span, gain);
}

void halve(const float *from, int width, int height, float *to)
{
    long columns = width / 2, rows = height / 2;
#pragma omp parallel for
    for (long y = 0; y < rows; y++) {
        for (long x = 0; x < columns; x++) {
            long at = 2 * y * width + 2 * x;
            to[y * columns + x] =
                (from[at] + from[at + 1] + from[at + width] + from[at + width + 1]) / 4;
        }
    }
}

/* Samples are taken from mid-grey, and the second moments are of the product and the difference,
 * which leaves floats enough digits. */
struct likeness gaussian_similarity(const float *a, const float *b, int width, int height,
                                    float peak, float *moments)
{
    static const float WEIGHTS[GAUSSIAN_TAPS] = {
        /* for a deviation of 1.5 */
        0.00102838008F, 0.00759875814F, 0.0360007721F, 0.109360690F,   0.213005538F,  0.266011725F,
        0.213005538F,   0.109360690F,   0.0360007721F, 0.00759875814F, 0.00102838008F};
    long columns = width - GAUSSIAN_TAPS + 1, rows = height - GAUSSIAN_TAPS + 1;
    float *a_means = moments, *b_means = a_means + rows * width;
    float *products = b_means + rows * width, *errors = products + rows * width;
    float grey = (peak + 1) / 2, c1 = 1e-4F * peak * peak, c2 = 9e-4F * peak * peak;
#pragma omp parallel for
    for (long y = 0; y < rows; y++) {
        for (long x = 0; x < width; x++) {
            float a_mean = 0, b_mean = 0, product = 0, error = 0;
            for (int k = 0; k < GAUSSIAN_TAPS; k++) {
                float p = a[(y + k) * width + x] - grey, q = b[(y + k) * width + x] - grey;
                a_mean += WEIGHTS[k] * p;
                b_mean += WEIGHTS[k] * q;
                product += WEIGHTS[k] * p * q;
                error += WEIGHTS[k] * (p - q) * (p - q);
            }
            a_means[y * width + x] = a_mean;
            b_means[y * width + x] = b_mean;
            products[y * width + x] = product;
            errors[y * width + x] = error;
        }
    }
    enum { ONE = 1 << 29 };
    long whole = 0, structure = 0;
#pragma omp parallel for reduction(+ : whole, structure)
    for (long y = 0; y < rows; y++) {
        for (long x = 0; x < columns; x++) {
            float p = 0, q = 0, product = 0, error = 0;
            for (int k = 0; k < GAUSSIAN_TAPS; k++) {
                p += WEIGHTS[k] * a_means[y * width + x + k];
                q += WEIGHTS[k] * b_means[y * width + x + k];
                product += WEIGHTS[k] * products[y * width + x + k];
                error += WEIGHTS[k] * errors[y * width + x + k];
            }
            float gap = (p - q) * (p - q), light = 2 * (p + grey) * (q + grey) + c1;
            float shared = 2 * (product - p * q) + c2;
            float contrast = shared / (shared + (error - gap)) * ONE;
            structure += (int)contrast;
            whole += (int)(contrast * (light / (light + gap)));
        }
    }
    double count = (double)(rows * columns) * ONE;
    return (struct likeness){(double)whole / count, (double)structure / count};
}

double gradient_deviation(const float *luma, int width, int height)
{
    long columns = width - 2, rows = height - 2, strips = strips_in(height - 2);
    double sum = 0, squares = 0;
#pragma omp parallel for collapse(2) reduction(+ : sum, squares)
    for (long strip = 0; strip < strips; strip++) {
        for (long x = 0; x < columns; x++) {
            double own_sum = 0, own_squares = 0;
            for (long y = strip * STRIP; y < (strip + 1) * STRIP; y++) {
                if (y < rows) {
                    long top = y * width + x, middle = top + width, bottom = middle + width;
                    float falling = luma[bottom + 2] - luma[top],
                          rising = luma[top + 2] - luma[bottom];
                    float across = falling + rising + 2 * (luma[middle + 2] - luma[middle]);
                    float down = falling - rising + 2 * (luma[bottom + 1] - luma[top + 1]);
                    double size = sqrtf(across * across + down * down);
                    own_sum += size;
                    own_squares += size * size;
                }
            }
            sum += own_sum;
            squares += own_squares;
        }
    }
    return deviation_of(sum, squares, (double)(rows * columns));
}

struct motion measure_motion(const float *luma, const float *before, int width, int height,
                             float dark)
{
    long count = (long)width * height, sum = 0, squares = 0;
    int darks = 0;
#pragma omp parallel for reduction(+ : sum, squares, darks)
    for (long i = 0; i < count; i++) {
        int difference = (int)(luma[i] - before[i]);
        sum += difference;
        squares += (unsigned)difference * (unsigned)difference;
        darks += luma[i] <= dark;
    }
    double all = (double)count;
    return (struct motion){deviation_of((double)sum, (double)squares, all),
                           sqrt((double)squares / all), darks / all};
}

/* The step that ends at `at`, against the steps on each side of it. */
static inline float sharpness_of(const float *luma, long at, long next, float noise)
{
    return fabsf(luma[at] - luma[at - next]) /
           (fabsf(luma[at + next] - luma[at]) + fabsf(luma[at - next] - luma[at - 2 * next]) +
            noise);
}

/* What a mean of 9 samples leaves of that step. */
static inline float blurred_of(const float *luma, long at, long next, float step)
{
    float left = fabsf(luma[at + 4 * next] - luma[at - 5 * next]) * (1.0F / 9);
    return left < step ? left : step;
}

struct edges measure_edges(const float *luma, int width, int height, float noise)
{
    long columns = (width - 2 * EDGE_MARGIN) / 8 * 8, bands = (height - 2 * EDGE_MARGIN) / 8;
    double across = 0, down = 0, blurred_across = 0, blurred_down = 0, sharp = 0, on_grid = 0;
#pragma omp parallel for collapse(2)                                                               \
    reduction(+ : across, down, blurred_across, blurred_down, sharp, on_grid)
    for (long band = 0; band < bands; band++) {
        for (long x = 0; x < columns; x++) {
            long top = (8 * band + EDGE_MARGIN) * width + EDGE_MARGIN + x;
            float steps_x = 0, steps_y = 0, left_x = 0, left_y = 0, sharp_x = 0, sharp_y = 0;
            for (long row = 0; row < 8; row++) {
                long at = top + row * width;
                float step_x = fabsf(luma[at] - luma[at - 1]),
                      step_y = fabsf(luma[at] - luma[at - width]);
                steps_x += step_x;
                steps_y += step_y;
                left_x += blurred_of(luma, at, 1, step_x);
                left_y += blurred_of(luma, at, width, step_y);
                sharp_x += sharpness_of(luma, at, 1, noise);
                sharp_y += sharpness_of(luma, at, width, noise);
            }
            across += steps_x;
            down += steps_y;
            blurred_across += left_x;
            blurred_down += left_y;
            sharp += sharp_x + sharp_y;
            on_grid += (x & 7 ? 0 : sharp_x) + sharpness_of(luma, top, width, noise);
        }
    }
    return (struct edges){{across, down}, {blurred_across, blurred_down}, sharp, on_grid};
}
