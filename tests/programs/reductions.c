/* Every operator, on values whose result does not depend on the order. */
#include "check.h"

#include <math.h>

enum { N = 20011 };

static int numbers[N];
static double reals[N];

static void integers(int n)
{
    long sum = -3;
    unsigned product = 3, every = ~0U, some = 0, odd = 9;
    short least = 500;
    unsigned char most = 1;
#pragma omp parallel for reduction(+ : sum) reduction(* : product) reduction(& : every)            \
    reduction(| : some) reduction(^ : odd) reduction(min : least)                                  \
    reduction(max : most) /* anywhere */
    for (int i = 0; i < n; i++) {
        unsigned bits = (unsigned)numbers[i];
        short small = (short)numbers[i];
        unsigned char byte = (unsigned char)(i % 201);
        sum -= (long)numbers[i] * 100000000;
        product *= bits | 1;
        every &= bits | 0x0f0f;
        some |= bits & 0x505;
        odd ^= bits * (unsigned)i;
        if (small < least)
            least = small;
        most = byte > most ? byte : most; // NOLINT(bugprone-narrowing-conversions)
    }
    printf("%ld %u %x %x %x %d %d\n", sum, product, every, some, odd, least, most);
}

static void truths(int limit)
{
    int all = 1, any = 0;
#pragma omp parallel for reduction(&& : all) reduction(|| : any) /* anywhere */
    for (int i = 0; i < N; i++) {
        all = all && numbers[i] < limit;
        any = any || numbers[i] == limit;
    }
    printf("%d %d\n", all, any);
}

static void exact_reals(void)
{
    double sum = 0.5, least = 1e9;
    float most = -1e9F;
#pragma omp parallel for reduction(+ : sum) reduction(min : least)                                 \
    reduction(max : most) /* anywhere */
    for (int i = 0; i < N; i++) {
        sum += numbers[i] * 0.25;
        least = fmin(least, reals[i]);
        most = fmaxf(most, (float)reals[i]);
    }
    printf("%a %a %a\n", sum, least, most);
}

/* The order is free, so the closed form is the judge. */
static void inexact_sum(void)
{
    double sum = 0;
#pragma omp parallel for reduction(+ : sum) /* anywhere */
    for (int i = 1; i <= N; i++)
        sum += 1 / ((double)i * (i + 1));
    printf("%s\n", fabs(sum - (1 - 1.0 / (N + 1))) < 1e-13 ? "telescopes" : "is wrong");
}

static void sum_over_a_nest(int rows, int columns)
{
    long sum = 0;
#pragma omp parallel for reduction(+ : sum) /* anywhere */
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            sum += (long)numbers[i * columns + j] * (i - j);
    printf("%ld\n", sum);
}

/* Valid OpenMP, whose partial results cannot be regrouped. */
static void not_a_plain_sum(void)
{
    unsigned sum = 0;
#pragma omp parallel for reduction(+ : sum) num_threads(1) /* host */
    for (int i = 0; i < N; i++)
        sum = 2 * sum + (unsigned)numbers[i];
    printf("%u\n", sum);
}

static void under_atomic_and_critical(void)
{
    static int values[999];
    static long total = 7;
    int most = -5, odd = 0, latest = 0;
    FILL(int, values, 999);
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < 999; i++) {
        if (values[i] % 2) {
#pragma omp atomic
            odd++;
        }
#pragma omp critical(extremes)
        {
            total -= values[i];
            if (values[i] > most)
                most = values[i];
        }
    }
#pragma omp parallel for num_threads(1) /* host */
    for (int i = 0; i < 999; i++) {
#pragma omp critical
        latest = latest / 2 + values[i];
    }
#pragma omp parallel
    {
        long own = 0;
#pragma omp for nowait /* vector */
        for (int i = 0; i < 999; i++)
            own += values[i] * 3L;
#pragma omp critical
        total += own;
#pragma omp for /* anywhere */
        for (int i = 0; i < 999; i++) {
#pragma omp atomic
            odd ^= values[i];
        }
    }
    printf("%ld %d %d %d\n", total, most, odd, latest);
}

int main(void)
{
    under_atomic_and_critical();
    FILL(int, numbers, N);
    FILL(double, reals, N);
    numbers[N - 2] = 300;
    integers(N);
    integers(1);
    integers(0);
    truths(300);
    truths(301);
    exact_reals();
    inexact_sum();
    sum_over_a_nest(101, 197);
    not_a_plain_sum();
    return 0;
}
