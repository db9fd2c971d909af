/* The metrics' loops over one plane. Those on floats take rows with no gaps between them. */
#ifndef YOKE_APPS_VIDEO_LOOPS_H
#define YOKE_APPS_VIDEO_LOOPS_H

#include <stdbool.h>
#include <stdint.h>

/* The sum of the squared differences. Strides are in samples. */
long byte_error(const uint8_t *a, long a_stride, const uint8_t *b, long b_stride, int width,
                int height);
double float_error(const float *a, const float *b, int width, int height);

/* Sums over each block of 4 x 4 bytes, a row of which is one word. */
struct blocks {
    int columns, rows;
    uint32_t *levels; /* of the first plane in the low half, and of the second in the high */
    uint32_t *products, *errors;
};

/* Rows of sums are padded with zeros, so that their windows fill whole vectors. */
int block_stride(int columns);

/* Four bytes, at any address: a raw frame lies in its file wherever the last one ended. */
typedef uint32_t __attribute__((aligned(1), may_alias)) word;

/* Returns the sum of the errors. Strides are in words. */
long sum_blocks(const word *a, long a_stride, const word *b, long b_stride,
                const struct blocks *blocks);

/* The sum of SSIM over the windows of 2 x 2 blocks. */
double block_similarity(const struct blocks *blocks);

/* The same for deeper samples. `sums` has room for 4 numbers a block. */
double deep_similarity(const float *a, const float *b, int width, int height, double peak,
                       double *sums);

/* Adds up each column, over at most 257 rows. Deep samples take two bytes; the stride is in bytes.
 */
void sum_columns(const uint8_t *from, long stride, int width, int height, bool is_deep,
                 uint32_t *sums);

/* Clips each sample to `span` above `black`, multiplies by `gain`, and rounds down. */
struct levels {
    float black, span, gain;
};

void widen_bytes(const uint8_t *from, long stride, int width, int height, struct levels levels,
                 float *to);
void widen_shorts(const uint16_t *from, long stride, int width, int height, struct levels levels,
                  float *to);

/* The means of 2 x 2 samples. The size is that of `from`. */
void halve(const float *from, int width, int height, float *to);

enum { GAUSSIAN_TAPS = 11 };

struct likeness {
    double whole, structure; /* the means of SSIM, and of it without the term for brightness */
};

/* `moments` has room for 4 planes. */
struct likeness gaussian_similarity(const float *a, const float *b, int width, int height,
                                    float peak, float *moments);

/* The standard deviation of the Sobel gradient's magnitude. */
double gradient_deviation(const float *luma, int width, int height);

struct motion {
    double deviation, size; /* of the differences; the second is their root mean square */
    double dark_share;      /* of the samples of `luma` that are at most `dark` */
};

struct motion measure_motion(const float *luma, const float *before, int width, int height,
                             float dark);

enum { EDGE_MARGIN = 8 };

/* Sums over the steps between neighbouring samples, inside the margin. */
struct edges {
    double steps[2], blurred[2]; /* across and down: as they are, and what a blur leaves of them */
    double sharp, sharp_on_grid; /* each against those beside it; the second between 8 x 8 blocks */
};

/* Steps well under `noise` count for little. */
struct edges measure_edges(const float *luma, int width, int height, float noise);

#endif
