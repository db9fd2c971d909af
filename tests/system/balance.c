/* One loop for each way of predicting a load, and a sum whose bits must not depend on the clock. */
#include <stdio.h>
#include <stdlib.h>

enum { N = 3000, LAUNCHES = 6 };
#define TRIPS(i) (N - (i))

static double values[N];
static int starts[N + 1], columns[N * 40];

static double triangle(void)
{
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < N; i++)
        for (int k = 0; k < i; k++)
            sum += 1.0 / (i + k);
    return sum;
}

static void others(int launch)
{
    static double products[N];
#pragma yoke cost(TRIPS(i))
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        for (double left = TRIPS(i); left > 0;)
            values[i] += 1 / left--;
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        for (double left = i + launch; left > 0;)
            values[i] += 1 / left--;
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        for (int k = starts[i]; k < starts[i + 1]; k++)
            products[i] += values[columns[k]];
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        values[i] += products[i] / 1024;
}

int main(void)
{
    for (int i = 0; i < N; i++)
        starts[i + 1] = starts[i] + i / 40;
    for (int k = 0; k < starts[N]; k++)
        columns[k] = k * 7 % N;
    double first = triangle(), total = 0;
    int same = 0;
    for (int launch = 0; launch < LAUNCHES; launch++) {
        same += triangle() == first;
        others(launch);
    }
    for (int i = 0; i < N; i++)
        total += values[i];
    printf("%.6f %a\n", first, total);
    return same != LAUNCHES && getenv("ALONE");
}
