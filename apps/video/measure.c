#include "video/measure.h"

#include "video/loops.h"

#include <math.h>
#include <stdlib.h>

/* Its contents do not outlast a call that asks for more. */
static void *room_for(struct meter *meter, enum room room, size_t bytes)
{
    if (meter->rooms[room].bytes < bytes || !meter->rooms[room].start) {
        free(meter->rooms[room].start);
        meter->rooms[room].start = grow_or_end(NULL, 1, bytes + 64);
        meter->rooms[room].bytes = bytes;
    }
    char *start = meter->rooms[room].start;
    return start + -(uintptr_t)start % 64;
}

void meter_free(struct meter *meter)
{
    for (int room = 0; room < ROOMS; room++)
        free(meter->rooms[room].start);
    *meter = (struct meter){0};
}

static size_t area_of(const struct plane *plane)
{
    return (size_t)plane->width * (size_t)plane->height;
}

static float peak_of(const struct picture *picture)
{
    return (float)((1 << picture->depth) - 1);
}

static float *widen(struct meter *meter, enum room room, const struct picture *picture, int number,
                    bool expands)
{
    const struct plane *plane = &picture->planes[number];
    float unit = (float)(1 << (picture->depth - 8)), peak = peak_of(picture);
    struct levels levels = expands ? (struct levels){16 * unit, 219 * unit, peak / (219 * unit)}
                                   : (struct levels){0, peak, 1};
    float *to = room_for(meter, room, area_of(plane) * sizeof *to);
    if (picture->depth > 8)
        widen_shorts((const uint16_t *)plane->samples, plane->stride / 2, plane->width,
                     plane->height, levels, to);
    else
        widen_bytes(plane->samples, plane->stride, plane->width, plane->height, levels, to);
    return to;
}

struct sums {
    double error, similarity;
};

/* The plane, or a copy, in which each row is a whole number of words after the last. */
static struct plane in_words(struct meter *meter, enum room room, const struct plane *plane)
{
    if (plane->stride % 4 == 0)
        return *plane;
    long stride = roundup(plane->width, 64);
    uint8_t *copy = room_for(meter, room, (size_t)(plane->height * stride));
    for (long y = 0; y < plane->height; y++)
        memcpy(copy + y * stride, plane->samples + y * plane->stride, (size_t)plane->width);
    return (struct plane){copy, stride, plane->width, plane->height};
}

/* Of the samples from that column and row on, and above `bottom`. */
static double error_from(const struct plane *a, const struct plane *b, int left, int top,
                         int bottom)
{
    return left == a->width || top == bottom
               ? 0
               : (double)byte_error(a->samples + top * a->stride + left, a->stride,
                                    b->samples + top * b->stride + left, b->stride, a->width - left,
                                    bottom - top);
}

static struct sums compare_bytes(struct meter *meter, const struct plane *a, const struct plane *b,
                                 bool wants_ssim)
{
    if (!wants_ssim)
        return (struct sums){error_from(a, b, 0, 0, a->height), NAN};
    int columns = a->width / 4, rows = a->height / 4;
    size_t count = (size_t)rows * (size_t)block_stride(columns);
    uint32_t *sums = room_for(meter, ROOM_SUMS, 3 * count * sizeof *sums);
    struct blocks blocks = {columns, rows, sums, sums + count, sums + 2 * count};
    struct plane p = in_words(meter, ROOM_FIRST, a), q = in_words(meter, ROOM_SECOND, b);
    double error = (double)sum_blocks((const word *)p.samples, p.stride / 4,
                                      (const word *)q.samples, q.stride / 4, &blocks);
    error += error_from(a, b, 4 * columns, 0, 4 * rows) + error_from(a, b, 0, 4 * rows, a->height);
    return (struct sums){error, block_similarity(&blocks)};
}

static struct sums compare_deep(struct meter *meter, const struct picture *reference,
                                const struct picture *distorted, int number, bool wants_ssim)
{
    const struct plane *plane = &reference->planes[number];
    const float *a = widen(meter, ROOM_FIRST, reference, number, false);
    const float *b = widen(meter, ROOM_SECOND, distorted, number, false);
    struct sums sums = {float_error(a, b, plane->width, plane->height), NAN};
    if (wants_ssim)
        sums.similarity =
            deep_similarity(a, b, plane->width, plane->height, peak_of(reference),
                            room_for(meter, ROOM_SUMS, area_of(plane) / 4 * sizeof(double)));
    return sums;
}

/* Planes count by their area. */
static void compare_planes(struct meter *meter, unsigned metrics, const struct picture *reference,
                           const struct picture *distorted, double *values)
{
    double area = 0, error = 0, similarity = 0, peak = peak_of(reference);
    for (int i = 0; i < reference->plane_count; i++) {
        const struct plane *plane = &reference->planes[i];
        bool wants_ssim = (metrics & SSIM) && MIN(plane->width, plane->height) >= 8;
        struct sums sums = reference->depth > 8
                               ? compare_deep(meter, reference, distorted, i, wants_ssim)
                               : compare_bytes(meter, plane, &distorted->planes[i], wants_ssim);
        int windows = (plane->width / 4 - 1) * (plane->height / 4 - 1);
        area += (double)area_of(plane);
        error += sums.error;
        similarity += sums.similarity / windows * (double)area_of(plane);
        values[V_ERROR_ALL] = error / area / (peak * peak);
        values[V_SSIM_ALL] = similarity / area;
        if (i == 0) {
            values[V_ERROR_Y] = values[V_ERROR_ALL];
            values[V_SSIM_Y] = values[V_SSIM_ALL];
        }
    }
}

int msssim_scales(int width, int height)
{
    int scales = 0;
    while (scales < MSSSIM_SCALES && MIN(width, height) >> scales >= GAUSSIAN_TAPS)
        scales++;
    return scales;
}

/* Wang, Simoncelli and Bovik's weights. Those of fewer scales are scaled up to the same sum. */
static double weight_of(int scale, int scales)
{
    static const double WEIGHTS[MSSSIM_SCALES] = {0.0448, 0.2856, 0.3001, 0.2363, 0.1333};
    double used = 0, all = 0;
    for (int i = 0; i < MSSSIM_SCALES; i++) {
        used += i < scales ? WEIGHTS[i] : 0;
        all += WEIGHTS[i];
    }
    return WEIGHTS[scale] * all / used;
}

static void compare_gaussian(struct meter *meter, unsigned metrics, const struct picture *reference,
                             const struct picture *distorted, double *values)
{
    int width = reference->planes->width, height = reference->planes->height;
    int scales = msssim_scales(width, height);
    size_t area = area_of(reference->planes);
    const float *a = widen(meter, ROOM_FIRST, reference, 0, false);
    const float *b = widen(meter, ROOM_SECOND, distorted, 0, false);
    float *moments = room_for(meter, ROOM_SUMS, 4 * area * sizeof(float));
    float *spare = room_for(meter, ROOM_HALVES, area * sizeof(float));
    values[V_GSSIM] = NAN;
    values[V_MSSSIM] = scales ? 1 : NAN;
    for (int scale = 0; scale < scales; scale++) {
        struct likeness likeness =
            gaussian_similarity(a, b, width, height, peak_of(reference), moments);
        bool is_last = scale == scales - 1;
        if (scale == 0)
            values[V_GSSIM] = likeness.whole;
        values[V_MSSSIM] *=
            pow(fmax(is_last ? likeness.whole : likeness.structure, 0), weight_of(scale, scales));
        if (is_last || !(metrics & MSSSIM))
            break;
        area = (size_t)(width / 2) * (size_t)(height / 2);
        halve(a, width, height, spare);
        halve(b, width, height, spare + area);
        a = spare;
        b = spare + area;
        spare += 2 * area;
        width /= 2;
        height /= 2;
    }
}

void measure_pair(struct meter *meter, unsigned metrics, const struct picture *reference,
                  const struct picture *distorted, double values[MEASURES])
{
    compare_planes(meter, metrics, reference, distorted, values);
    if (metrics & (GSSIM | MSSSIM))
        compare_gaussian(meter, metrics, reference, distorted, values);
}

static void judge_edges(const float *luma, int width, int height, float unit, double *values)
{
    if (MIN(width, height) < 3 * EDGE_MARGIN) {
        values[V_BLOCKINESS] = values[V_BLUR] = NAN;
        return;
    }
    struct edges edges = measure_edges(luma, width, height, unit);
    values[V_BLUR] = 0;
    for (int i = 0; i < 2; i++)
        if (edges.steps[i] > 0)
            values[V_BLUR] = fmax(values[V_BLUR], edges.blurred[i] / edges.steps[i]);
    /* One step in 8 is on the grid. The addend makes a flat picture 1, and flat blocks finite. */
    double least = 1e-3 * width * height;
    values[V_BLOCKINESS] =
        (edges.sharp_on_grid + least) / ((edges.sharp - edges.sharp_on_grid) / 7 + least);
}

void measure_alone(struct meter *meter, unsigned metrics, const struct picture *picture,
                   double values[MEASURES])
{
    int width = picture->planes->width, height = picture->planes->height;
    float peak = peak_of(picture);
    const float *luma = widen(meter, ROOM_LUMA, picture, 0, !picture->is_full);
    if (metrics & SITI)
        values[V_SI] = MIN(width, height) < 3 ? NAN : gradient_deviation(luma, width, height);
    if (metrics & (BLOCKINESS | BLUR))
        judge_edges(luma, width, height, peak / 255, values);
    const float *before = meter->has_before ? room_for(meter, ROOM_BEFORE, 0) : luma;
    struct motion motion = measure_motion(luma, before, width, height, peak / 10);
    values[V_TI] = motion.deviation;
    values[V_CHANGE] = motion.size / peak;
    values[V_DARK_SHARE] = motion.dark_share;
    __typeof__(*meter->rooms) latest = meter->rooms[ROOM_LUMA];
    meter->rooms[ROOM_LUMA] = meter->rooms[ROOM_BEFORE];
    meter->rooms[ROOM_BEFORE] = latest;
    meter->has_before = true;
}

/* A cell is never empty: in a tiny picture, cells overlap. */
static void cell_span(int cell, int cells, int length, int *first, int *count)
{
    *first = cell * length / cells;
    *count = MAX((cell + 1) * length / cells - *first, 1);
}

/* A large picture's rows are sampled: about 16 in each cell. */
void make_thumbnail(struct meter *meter, const struct picture *picture, struct thumbnail *thumbnail)
{
    const struct plane *luma = picture->planes;
    uint32_t *sums = room_for(meter, ROOM_SUMS, (size_t)luma->width * sizeof *sums);
    thumbnail->hash = 0;
    for (int row = 0; row < THUMB_ROWS; row++) {
        int top, height, left, width;
        cell_span(row, THUMB_ROWS, luma->height, &top, &height);
        int step = MAX(height / 16, 1) | 1, rows = (height + step - 1) / step;
        sum_columns(luma->samples + top * luma->stride, step * luma->stride, luma->width, rows,
                    picture->depth > 8, sums);
        for (int column = 0; column < THUMB_COLUMNS; column++) {
            cell_span(column, THUMB_COLUMNS, luma->width, &left, &width);
            uint64_t sum = 0;
            for (int x = left; x < left + width; x++)
                sum += sums[x];
            uint32_t mean = (uint32_t)((float)sum * 4096 / (float)(rows * width)) >> picture->depth;
            thumbnail->cells[row * THUMB_COLUMNS + column] = (int16_t)MIN(mean, 4095);
            thumbnail->hash = (thumbnail->hash + sum) * 0x9e3779b97f4a7c15U;
        }
    }
}
