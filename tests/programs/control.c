/* Branches and inner loops on which lanes and warps disagree. */
#include "check.h"

#include <math.h>

enum { N = 1237 };

static int numbers[N], results[N];
static float reals[N], pulls[N];

static void escape_time(int most)
{
#pragma omp parallel for schedule(dynamic) /* anywhere */
    for (int i = 0; i < N; i++) {
        double cx = -2 + 2.5 * i / N, cy = 0.31, x = 0, y = 0;
        int steps = 0;
        while (x * x + y * y <= 4 && steps < most) {
            double next = x * x - y * y + cx;
            y = 2 * x * y + cy;
            x = next;
            steps++;
        }
        results[i] = steps;
    }
    SHOW(results);
}

static void collatz(void)
{
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < N; i++) {
        unsigned long value = (unsigned long)i + 1;
        int steps = 0;
        for (; value != 1; steps++)
            value = value % 2 ? 3 * value + 1 : value / 2;
        results[i] = steps;
    }
    SHOW(results);
}

static void search_with_break_and_continue(void)
{
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < N; i++) {
        if (numbers[i] == 0)
            continue;
        int j;
        for (j = i + 1; j < N; j++) {
            if (j % 4 == 0)
                continue;
            if (numbers[j] == numbers[i])
                break;
        }
        results[i] = j;
    }
    SHOW(results);
}

/* An idle lane that divided would trap. */
static void euclid(void)
{
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < N; i++) {
        int a = 5040 + i, b = abs(numbers[i]);
        do {
            int rest = b ? a % b : 0;
            a = b;
            b = rest;
        } while (b);
        results[i] = a;
    }
    SHOW(results);
}

/* The inner sum keeps its order, so every bit is fixed. */
static void all_pairs(int n)
{
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < n; i++) {
        float sum = 0;
        for (int j = 0; j < n; j++) {
            float distance = reals[j] - reals[i];
            if (j != i)
                sum += distance / sqrtf(distance * distance + 0.01F);
        }
        pulls[i] = sum;
    }
    SHOW(pulls);
}

static void choices(void)
{
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < N; i++) {
        int result = 0;
        for (int k = 0; k < 3; k++) {
            switch ((numbers[i] + k) % 9) {
            case -3 ... - 1:
                continue;
            case 1:
            case 2:
                result += 10;
                __attribute__((fallthrough));
            default:
                if (i % 3 == k)
                    break;
                result *= 3;
                __attribute__((fallthrough));
            case 4:
                while (result > 20)
                    if ((result -= 7) % 5 == 0)
                        break;
                break;
            case 0:
                switch (i & 3) {
                case 1:
                    result--;
                    break;
                case 2:
                    continue;
                }
                result += 100;
            }
            result += k;
        }
        results[i] = result;
    }
    SHOW(results);
}

/* The whole part of a small negative number is a zero with no sign. */
static void whole_parts(void)
{
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < N; i++)
        for (int k = 0; k < 3; k++)
            pulls[i] = (float)(int)(reals[i] / (float)(50 + k));
    SHOW(pulls);
}

int main(void)
{
    FILL(int, numbers, N);
    FILL(float, reals, N);
    escape_time(300);
    escape_time(0);
    collatz();
    search_with_break_and_continue();
    euclid();
    all_pairs(611);
    choices();
    whole_parts();
    return 0;
}
