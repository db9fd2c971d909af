/* Sums whose last bits depend on their order. Under -fyoke-exact each must equal the pairwise sum
 * that the host works out from the same terms. */
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 20011, ROWS = 37, COLUMNS = 41 };

static double values[N], terms[N];

/* The tree splits at the largest power of two below the count. */
static double pairwise(const double *first, long count) // NOLINT(misc-no-recursion)
{
    long half = 1;
    while (2 * half < count)
        half *= 2;
    return count == 1 ? *first : pairwise(first, half) + pairwise(first + half, count - half);
}

static void expect(const char *what, double sum, long count)
{
    printf("%s %a\n", what, sum);
    if (sum != 5 + pairwise(terms, count))
        exit(3);
}

static void flat(void)
{
    double sum = 5;
    float product = 1;
    long whole = 0;
#pragma omp parallel for reduction(+ : sum, whole) reduction(* : product)
    for (int i = 0; i < N; i++) {
        if (i % 7 == 3)
            continue;
        sum += values[i] * values[i];
        product *= 1 + (float)values[i] / 9000;
        whole += i;
    }
    for (int i = 0; i < N; i++)
        terms[i] = i % 7 == 3 ? 0 : values[i] * values[i];
    printf("%a %ld\n", product, whole);
    expect("flat", sum, N);
}

static void nested(void)
{
    double sum = 5;
#pragma omp parallel for collapse(2) reduction(+ : sum) schedule(dynamic, 3)
    for (int row = 2 * ROWS; row > 0; row -= 2)
        for (int column = 0; column < COLUMNS; column++)
#pragma omp simd reduction(+ : sum)
            for (int k = 0; k < 50; k++)
                sum -= values[row * column + k];
    for (int i = 0; i < ROWS * COLUMNS; i++) {
        terms[i] = 0;
        for (int k = 0; k < 50; k++)
            terms[i] -= values[2 * (ROWS - i / COLUMNS) * (i % COLUMNS) + k];
    }
    expect("nested", sum, (long)ROWS * COLUMNS);
}

static void in_a_team_with_libm(void)
{
    double sum = 5;
#pragma omp parallel
    {
        (void)omp_get_wtime();
#pragma omp for reduction(+ : sum)
        for (int i = 0; i < N; i++)
            sum += exp(values[i] / 16);
    }
    for (int i = 0; i < N; i++)
        terms[i] = exp(values[i] / 16);
    expect("team", sum, N);
}

static void in_steps(void)
{
    for (int step = 0; step < 3; step++) {
        double sum = 5;
#pragma omp parallel for reduction(+ : sum)
        for (int i = 0; i < N; i++)
            sum += terms[i] = values[i] = values[i] / 3 + step;
        expect("step", sum, N);
    }
}

int main(void)
{
    for (int i = 0; i < N; i++)
        values[i] = (double)((long)i * i % 1009) / 7 - 70;
    flat();
    nested();
    in_a_team_with_libm();
    in_steps();
    return 0;
}
