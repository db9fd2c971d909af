/* A pixel in each lane, and three vectors at a time. A point that has escaped never comes back, so
 * no lane needs to remember that it did. */
#include "vectors.h"

enum { VECTORS = 3, GROUP = VECTORS * DOUBLES };

/* Adds one to each count whose length is within 4, and returns whether any is. */
static inline int count_within(doubles length, doubles *counts)
{
#ifdef __AVX512F__
    __mmask8 within = _mm512_cmp_pd_mask(length, _mm512_set1_pd(4), _CMP_LE_OQ);
    *counts = _mm512_mask_add_pd(*counts, within, *counts, _mm512_set1_pd(1));
    return within;
#else
    doubles within = (doubles)(length <= 4);
    *counts += WIDEST(and_pd)(within, WIDEST(set1_pd)(1));
    return WIDEST(movemask_pd)(within);
#endif
}

void draw(int width, int height, int most, int *image)
{
#pragma omp parallel for schedule(dynamic)
    for (int row = 0; row < height; row++) {
        double cy = -1 + 2 * (double)row / height;
        for (int first = 0; first < width; first += GROUP) {
            doubles cx[VECTORS], x[VECTORS] = {0}, y[VECTORS] = {0}, counts[VECTORS] = {0};
            for (int i = 0; i < GROUP; i++)
                cx[i / DOUBLES][i % DOUBLES] = -2 + 3 * (double)(first + i) / width;
            for (int step = 0, any = 1; any && step < most; step++) {
                any = 0;
                UNROLLED (v, VECTORS) {
                    doubles xx = x[v] * x[v], yy = y[v] * y[v];
                    any |= count_within(xx + yy, &counts[v]);
                    y[v] = 2 * x[v] * y[v] + cy;
                    x[v] = xx - yy + cx[v];
                }
            }
            for (int i = 0; i < least(GROUP, width - first); i++)
                image[row * width + first + i] = (int)counts[i / DOUBLES][i % DOUBLES];
        }
    }
}
