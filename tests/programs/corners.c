/* Valid programs that sit close to what a transformation assumes. */
#include "check.h"

#include <math.h>
#include <string.h>

enum { N = 300 };

static double reals[N], scale = 2;
static int numbers[N], results[N];

/* Each region's own code sees its threads' copies, so the region must stay. */
static void copies_outside_the_loops(int size)
{
    int own[4] = {7}, sum = 100;
#pragma omp parallel firstprivate(own)
    {
        int *pointer = own;
#pragma omp for /* anywhere, at home */
        for (int i = 0; i < 1; i++)
            pointer[i] = 3;
    }
#pragma omp parallel reduction(+ : sum)
    {
        int start = sum;
#pragma omp for /* anywhere */
        for (int i = 0; i < N; i++)
            results[i] = start + i;
    }
#pragma omp parallel num_threads(size)
    {
        double size = 1.5;
#pragma omp for /* anywhere */
        for (int i = 0; i < N; i++)
            reals[i] *= size;
    }
    printf("%d %d\n", own[0], results[0]);
}

static void no_value_yet(double least)
{
    double by_clause = NAN, by_guard = NAN, zero = -0.0;
#pragma omp parallel for reduction(max : by_clause) /* anywhere */
    for (int i = 0; i < N; i++)
        by_clause = fmax(by_clause, reals[i]);
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < N; i++) {
        if (reals[i] > least) {
#pragma omp critical
            by_guard = fmin(by_guard, reals[i]);
#pragma omp atomic
            zero += 1;
        }
    }
    printf("%a %a %a\n", by_clause, fabs(by_guard), zero);
}

static void private_objects(void)
{
    static int next[4][2] = {{2, 5}, {3, 6}, {1, 7}, {0, 8}};
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < N; i++) {
        int at[2] = {i & 3}, spare[2][2] = {0};
        memcpy(at, next[at[0]], sizeof at);
        results[i] = at[1] + spare[1][1];
    }
#pragma omp parallel for /* host */
    for (int i = 0; i < N; i++) {
        struct {
            long first;
            int second, third;
        } mixed = {i, i, i};
        memset(&mixed.first, 0, sizeof mixed);
        results[i] += mixed.third;
    }
    SHOW(results);
}

static int bumped(int *number)
{
    return ++*number;
}

static void operands_through_two_pointers(const int *read, int *changed)
{
#pragma omp parallel for /* anywhere, checked */
    for (int i = 0; i < N; i++)
        results[i] = read[i] - bumped(&changed[i]) * 2;
    SHOW(results);
}

static double scaled(int i)
{
    return scale * i;
}

static void global_that_the_region_does_not_share(void)
{
#pragma omp parallel default(none) shared(reals)
    {
#pragma omp for /* host */
        for (int i = 0; i < N; i++)
            reals[i] = scaled(i);
    }
    SHOW(reals);
}

/* Written with pointers, this kernel is one that CUDA 13.0 compiles wrongly. */
static void stores_at_a_variable_stride(int n, int m, float **rows, const float *weights)
{
#pragma omp parallel for /* anywhere */
    for (int i = 1; i <= n; i++) {
        for (int k = 0; k < n / 9; k++) {
            float value = floorf(fabsf(weights[k * m + k]));
            rows[k][i] *= value - rows[k][i] + (float)n;
            for (int j = 0; j < m; j++) {
                if (fabsf(rows[j][i]) < 50)
                    rows[j][i] *= 0 + rows[j][i] / (float)n;
                else
                    value -= weights[j] - (float)i;
            }
            rows[k][i] += value * rows[k][i];
        }
    }
}

static void gray_pixels(void)
{
    static unsigned char pixels[N][3];
    FILL(signed char, pixels, sizeof pixels);
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < N; i++)
        pixels[i][1] = (unsigned char)((pixels[i][0] * 77 + pixels[i][1] * 150) >> 8);
    SHOW(pixels);
}

int main(void)
{
    static float block[12][30], weights[60];
    float *rows[12];
    FILL(double, reals, N);
    FILL(float, block, 12 * 30);
    FILL(float, weights, 60);
    copies_outside_the_loops(2);
    no_value_yet(0);
    no_value_yet(1e9);
    private_objects();
    operands_through_two_pointers(results, numbers);
    operands_through_two_pointers(numbers, numbers);
    global_that_the_region_does_not_share();
    for (int i = 0; i < 12; i++)
        rows[i] = block[11 - i];
    stores_at_a_variable_stride(28, 11, rows, weights);
    SHOW(block);
    gray_pixels();
    return 0;
}
