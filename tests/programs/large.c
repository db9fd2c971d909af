/* Loops on megabytes, each of which a small GPU can run in pieces. */
#include "check.h"

enum { ROWS = 601, COLUMNS = 1003 };

static float grid[ROWS][COLUMNS], next[ROWS][COLUMNS], weights[COLUMNS], sums[ROWS];

static void in_place(long n, float *values)
{
#pragma omp parallel for /* anywhere */
    for (long i = 0; i < n; i++)
        if (values[i] < 0)
            values[i] = 1 - values[i] / 3;
    SHOW(grid);
}

static void stencil(void)
{
#pragma omp parallel for collapse(2) /* anywhere */
    for (int i = 1; i < ROWS - 1; i++)
        for (int j = 1; j < COLUMNS - 1; j++)
            next[i][j] = grid[i - 1][j] + grid[i + 1][j] - grid[i][j - 1] * grid[i][j + 1];
    SHOW(next);
}

static void matrix_times_vector(void)
{
#pragma omp parallel for /* anywhere */
    for (int i = ROWS - 1; i >= 0; i--) {
        float sum = 0;
        for (int j = 0; j < COLUMNS; j++)
            sum += next[i][j] * weights[j];
        sums[i] = sum;
    }
    SHOW(sums);
}

static void count_and_last(long n, const float *values)
{
    long count = 0;
    float last = 0;
#pragma omp parallel for reduction(+ : count) lastprivate(last) /* anywhere */
    for (long i = 0; i < n; i++) {
        last = values[i];
        count += last > 10;
    }
    printf("%ld %a\n", count, last);
}

int main(void)
{
    const long count = (long)ROWS * COLUMNS;
    FILL(float, grid, count);
    FILL(float, weights, COLUMNS);
    in_place(count, (float *)grid);
    stencil();
    matrix_times_vector();
    count_and_last(count, (const float *)grid);
    return 0;
}
