/* Loop headers at their edges. */
#include "check.h"

#include <limits.h>

static int out[1000];

static void count_to(int n)
{
    int sum = 7;
#pragma omp parallel for reduction(+ : sum) /* anywhere */
    for (int i = 0; i < n; i++) {
        out[i] += 3 * i + n;
        sum += i;
    }
    printf("%d: %d\n", n, sum);
    SHOW(out);
}

static void no_iterations_and_fewer_than_devices(void)
{
    const int counts[] = {0, -5, INT_MIN, 1, 2, 3, 1000};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        count_to(counts[i]);
}

static void step_of_minus_three(int from, int to)
{
    int i = -1;
#pragma omp parallel for lastprivate(i) /* anywhere */
    for (i = from; i >= to; i -= 3)
        out[i] = i * i;
    printf("%d\n", i);
    SHOW(out);
}

static void step_known_at_run_time(int step)
{
#pragma omp parallel for /* anywhere */
    for (int i = 998; i > 0; i += step)
        out[i] -= i;
    SHOW(out);
}

static void unsigned_counter_at_its_top(unsigned first)
{
#pragma omp parallel for /* anywhere */
    for (unsigned i = first; i < UINT_MAX; i++)
        out[i - first] = (int)(i / 7 % 1000);
    SHOW(out);
}

static void unsigned_counter_down_to_zero(size_t n)
{
#pragma omp parallel for /* anywhere */
    for (size_t i = n; i > 0; i--)
        out[i - 1] += (int)i;
    SHOW(out);
}

static void counters_past_32_bits(long first)
{
    unsigned long sum = 0;
#pragma omp parallel for reduction(+ : sum) /* anywhere */
    for (long i = first; i < first + 900; i++) {
        out[i - first] = (int)(i % 1009);
        sum += (unsigned long)i;
    }
#pragma omp parallel for reduction(^ : sum) /* anywhere */
    for (unsigned long i = ULONG_MAX - 5000000000000; i < ULONG_MAX - 9000000000; i += 7000000000)
        sum ^= i * 3;
    printf("%lu\n", sum);
    SHOW(out);
}

static void narrow_counter_and_unequal_test(short n)
{
#pragma omp parallel for /* anywhere */
    for (short i = -100; i != n; i++)
        out[i + 100] = 5 * i;
    SHOW(out);
}

static void collapsed(int rows, int columns, int layers)
{
#pragma omp parallel for collapse(3) /* anywhere */
    for (int i = rows - 1; i >= 0; i--)
        for (int j = 0; j < columns; j += 2)
            for (long k = 1; k <= layers; k++)
                out[((long)i * columns + j) * layers + k - 1] += i - 7 * j + 31 * (int)k;
    SHOW(out);
}

/* The subscript comes back into the array only by wrapping around. */
static void subscript_that_wraps(int *to, unsigned shift)
{
#pragma omp parallel for /* anywhere, checked */
    for (unsigned i = 10; i < 500; i++)
        to[i + shift] = (int)i;
    SHOW(out);
}

int main(void)
{
    no_iterations_and_fewer_than_devices();
    step_of_minus_three(999, 0);
    step_of_minus_three(700, 2);
    step_known_at_run_time(-3);
    step_known_at_run_time(-400);
    unsigned_counter_at_its_top(UINT_MAX - 777);
    unsigned_counter_down_to_zero(1000);
    counters_past_32_bits(1L << 40);
    counters_past_32_bits(INT_MAX - 400L);
    counters_past_32_bits(-(1L << 50));
    narrow_counter_and_unequal_test(333);
    collapsed(7, 9, 13);
    collapsed(7, 0, 13);
    collapsed(1, 1, 999);
    subscript_that_wraps(out, 3);
    subscript_that_wraps(out, UINT_MAX - 5);
    return 0;
}
