/* Register tiles, on packed strips of columns. */
#include "vectors.h"

#include <stdlib.h>

enum { ROWS = 6, VECTORS = DOUBLES == 8 ? 4 : 2, COLUMNS = VECTORS * DOUBLES };

static void tile(int n, const double *a, const doubles *strip, double *c, int top, int left)
{
    doubles sums[ROWS][VECTORS] = {0};
    const double *rows[ROWS];
    UNROLLED (r, ROWS)
        rows[r] = a + (size_t)least(top + r, n - 1) * n;
    for (int k = 0; k < n; k++, strip += VECTORS)
        UNROLLED (r, ROWS)
            UNROLLED (v, VECTORS)
                sums[r][v] += rows[r][k] * strip[v];
    double done[ROWS][COLUMNS];
    UNROLLED (r, ROWS)
        UNROLLED (v, VECTORS)
            WIDEST(storeu_pd)(&done[r][(size_t)v * DOUBLES], sums[r][v]);
    for (int r = 0; r < least(ROWS, n - top); r++)
        for (int j = 0; j < least(COLUMNS, n - left); j++)
            c[(top + r) * n + left + j] = done[r][j];
}

void multiply(int n, const double *a, const double *b, double *c)
{
#pragma omp parallel
    {
        double *strip = aligned_alloc(sizeof(doubles), sizeof *strip * n * COLUMNS);
        if (!strip)
            abort();
#pragma omp for
        for (int left = 0; left < n; left += COLUMNS) {
            for (int k = 0; k < n; k++)
                for (int j = 0; j < COLUMNS; j++)
                    strip[k * COLUMNS + j] = b[k * n + least(left + j, n - 1)];
            for (int top = 0; top < n; top += ROWS)
                tile(n, a, (const doubles *)strip, c, top, left);
        }
        free(strip);
    }
}
