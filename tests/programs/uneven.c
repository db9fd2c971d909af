/* Loops whose iterations differ in cost, which are predicted, sorted and packed. */
#include "check.h"

enum { N = 9001, ROWS = 37 };

static int lengths[N], starts[N + 1];
static float chance[N], singles[N];
static double doubles[N];

static void by_guard(float below)
{
#pragma omp parallel for /* anywhere */
    for (int i = N - 1; i >= 0; i -= 2) {
        float x = chance[i];
        singles[i] += 1;
        if (x >= below)
            continue;
        for (int step = 0; step < 40; step++)
            x = 3.7F * x * (1 - x);
        singles[i] += x;
    }
    SHOW(singles);
}

static void by_trips(void)
{
    long total = 0;
#pragma omp parallel for reduction(+ : total) /* anywhere */
    for (int i = 0; i < N; i++) {
        doubles[i] = 0;
        double sum = i;
        for (int k = starts[i]; k < starts[i + 1]; k++)
            sum = sum / 3 + 1 / (sum + k + 1);
        doubles[i] = sum;
        total += i + (sum > 2);
    }
    SHOW(doubles);
    printf("%ld\n", total);
}

static void by_both(void)
{
    int light = 0;
#pragma yoke cost(lengths[row * (N / ROWS) + column] * (chance[column] < 0.5F))
#pragma omp parallel for collapse(2) reduction(+ : light) /* anywhere */
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < N / ROWS; column++) {
            int i = row * (N / ROWS) + column;
            float x = chance[i];
            if (chance[column] < 0.5F) {
                int twice = 2 * lengths[i];
                for (int k = twice; k > 0; k--)
                    x = x / 2 + 1 / (x + (float)k);
            } else {
                light++;
            }
            singles[i] = x;
        }
    }
    SHOW(singles);
    printf("%d\n", light);
}

int main(void)
{
    unsigned state = 1;
    for (int i = 0; i < N; i++) {
        state = state * 1664525U + 1013904223U;
        chance[i] = (float)(state >> 8) / (1 << 24);
        lengths[i] = (int)((i / 2000 % 2 ? 1 : 9) / (chance[i] + 0.02F)) - 1;
        starts[i + 1] = starts[i] + lengths[i];
    }
    for (int i = 0; i < 3; i++)
        by_guard(0.1F + 0.45F * (float)i);
    by_guard(0);
    by_trips();
    by_both();
    return 0;
}
