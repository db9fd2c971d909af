/* Each directive and clause that lifts. */
#include "check.h"

#include <omp.h>

enum { N = 777 };

static float a[N], b[N];
static int owners[N];

static void clauses(int n)
{
    float spare, offset = 2.5F, last = 0;
    int i;
#pragma omp parallel for private(spare) firstprivate(offset) lastprivate(last, i) /* anywhere */
    for (i = 0; i < n; i++) {
        spare = a[i] * offset;
        b[i] = last = spare + 1;
    }
    printf("%a %d\n", last, i);
#pragma omp parallel for if (n > N) num_threads(3) schedule(guided) default(shared) /* anywhere */
    for (i = 0; i < n; i++)
        a[i] -= b[i];
#pragma omp parallel for simd schedule(runtime) /* anywhere */
    for (int j = 0; j < n; j++)
        a[j] /= 3;
    SHOW(a);
}

static void region_of_loops(int n)
{
    long total = 5;
    int i;
#pragma omp parallel private(i) reduction(+ : total)
    {
#pragma omp for /* anywhere */
        for (i = 0; i < n; i++)
            b[i] = a[i] + 1;
#pragma omp for nowait /* anywhere */
        for (i = 0; i < n; i++)
            total += (long)b[n - 1 - i];
    }
    printf("%ld\n", total);
}

/* A static schedule gives a thread the same iterations twice, and each has its own `me`. */
static void general_region(int n)
{
    int strangers = 0;
#pragma omp parallel
    {
        int me = omp_get_thread_num();
#pragma omp for schedule(static) nowait /* anywhere, at home */
        for (int i = 0; i < n; i++)
            owners[i] = me;
#pragma omp for schedule(static) reduction(+ : strangers) /* vector */
        for (int i = 0; i < n; i++)
            strangers += owners[i] != omp_get_thread_num();
#pragma omp for schedule(static, 40) nowait /* anywhere, at home */
        for (int i = 0; i < n; i++)
            owners[i] = me;
#pragma omp for schedule(static, 40) reduction(+ : strangers) /* vector */
        for (int i = 0; i < n; i++)
            strangers += owners[i] != omp_get_thread_num();
    }
    printf("%d strangers\n", strangers);
}

static long orphan_total;

static void orphaned(int n, float *to)
{
#pragma omp for reduction(+ : orphan_total) schedule(dynamic, 5) /* anywhere */
    for (int i = 0; i < n; i++) {
        to[i] += (float)i;
        orphan_total += i;
    }
}

static void orphans_in_and_out_of_a_team(void)
{
    orphaned(N, a);
#pragma omp parallel
    orphaned(N, a);
    printf("%ld\n", orphan_total);
    SHOW(a);
}

/* There is one memory, so the second loop's writes show though nothing maps them back. */
static void target(int n, const float *from, float *to)
{
    int positive = 0;
#pragma omp target teams distribute parallel for map(to : from[0 : n])                             \
    map(from : to[0 : n]) /* anywhere */
    for (int i = 0; i < n; i++)
        to[i] = from[i] - 400;
#pragma omp target data map(to : to[0 : n])
#pragma omp target teams distribute parallel for reduction(+ : positive)                           \
    map(positive) /* anywhere */
    for (int i = 0; i < n; i++) {
        to[i] *= 2;
        positive += to[i] > 0;
    }
    printf("%d\n", positive);
    SHOW(b);
}

static void fill_row(float *row, int n, int value)
{
#pragma omp parallel for /* anywhere, at home */
    for (int i = 0; i < n; i++)
        row[i] = (float)(value * i);
}

static void launches_inside_a_team(void)
{
#pragma omp parallel for /* host */
    for (long row = 0; row < 7; row++)
        fill_row(a + row * (N / 7), N / 7, (int)row);
    SHOW(a);
}

static void loop_constructs(void)
{
    static int squares[300];
    int sum = 0;
#pragma omp parallel loop /* anywhere */
    for (int i = 0; i < 300; i++)
        squares[i] = i * i;
#pragma omp target teams loop map(tofrom : squares) /* anywhere */
    for (int i = 0; i < 300; i++)
        squares[i] -= i;
#pragma omp target teams distribute reduction(+ : sum) map(tofrom : sum) /* anywhere */
    for (int i = 0; i < 300; i++)
        sum += squares[i];
    printf("%d\n", sum);
}

int main(void)
{
    loop_constructs();
    FILL(float, a, N);
    clauses(N);
    region_of_loops(N);
    general_region(N);
    orphans_in_and_out_of_a_team();
    target(N, a, b);
    launches_inside_a_team();
    return 0;
}
