/* Loops inside a parallel region that does more than run loops. */
#include "check.h"

#include <omp.h>

enum { N = 901, STEPS = 5, ROWS = 6 };

static double first[N], second[N];
int rows_done[2];
static long total, stages[ROWS][N];

static void smooth(const double *from, double *to)
{
#pragma omp for /* anywhere */
    for (int i = 1; i < N - 1; i++)
        to[i] = (from[i - 1] + from[i + 1]) / 2;
}

static void time_steps(void)
{
    double *from = first, *to = second;
#pragma omp parallel
    for (int step = 0; step < STEPS; step++) {
        smooth(from, to);
#pragma omp for reduction(+ : total) schedule(guided) /* anywhere */
        for (int i = 0; i < N; i++)
            total += (long)to[i] * step;
#pragma omp master
        printf("step %d: %ld\n", step, total);
#pragma omp single
        {
            double *swap = from;
            from = to;
            to = swap;
        }
    }
    SHOW(first);
}

/* With no barrier between them, the second loop relies on each thread having the same part. */
static void same_parts_without_a_barrier(void)
{
#pragma omp parallel
    {
        (void)omp_get_wtime();
#pragma omp for schedule(static) nowait /* anywhere, perhaps */
        for (int i = 0; i < N; i++)
            first[i] += i;
#pragma omp for schedule(static) nowait /* host */
        for (int i = 0; i < N; i++)
            first[i] *= omp_in_parallel() >= 0 ? 2 : 3;
#pragma omp for schedule(static) nowait /* anywhere, perhaps */
        for (int i = 0; i < N; i++)
            second[i] = first[i] - 1;
    }
    SHOW(second);
}

/* Each thread starts a row only when the one before it has finished that row, so they are never at
 * the same loop together. A barrier would deadlock. */
static void pipeline(void)
{
#pragma omp parallel num_threads(2)
    for (int row = 1, me = omp_get_thread_num(); row < ROWS; row++) {
        for (int seen = 0; me && seen < row;) {
#pragma omp atomic read seq_cst
            seen = rows_done[me - 1];
        }
#pragma omp for schedule(static) nowait /* anywhere, at home */
        for (int i = 1; i < N; i++)
            stages[row][i] = stages[row - 1][i] + stages[row - 1][i - 1] + i;
#pragma omp atomic write seq_cst
        rows_done[me] = row;
    }
    SHOW(stages);
}

static void results_that_stay_with_a_thread(void)
{
    long sum = 0;
    double last = 0;
#pragma omp parallel reduction(+ : sum)
    {
        (void)omp_get_wtime();
#pragma omp for /* vector */
        for (int i = 0; i < N; i++)
            sum += i;
#pragma omp for lastprivate(last) /* vector */
        for (int i = 0; i < N; i++)
            last = first[i];
#pragma omp for schedule(dynamic) nowait /* vector */
        for (int i = 0; i < N; i++)
            second[i]++;
    }
    printf("%ld %a\n", sum, last);
    SHOW(second);
}

int main(void)
{
    FILL(double, first, N);
    time_steps();
    same_parts_without_a_barrier();
    pipeline();
    results_that_stay_with_a_thread();
    return 0;
}
