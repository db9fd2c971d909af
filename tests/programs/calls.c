/* Loops that call functions of the same file. */
#include "check.h"

#include <string.h>

enum { N = 517, WIDTH = 19 };

struct vector {
    double x, y, z;
};

struct grid {
    int rows, columns;
    float *cells;
    struct {
        short margin;
        const float *weights;
    } *filter;
};

static double reals[N], results[N], gain = 1.5;
static int numbers[N], counts[N];
static float table[N][WIDTH], copies[N][WIDTH];
static struct vector points[N];

static double square(double x)
{
    return x * x;
}

static double clamped(double x, double low, double high)
{
    if (x < low)
        return low;
    if (x > high)
        return high;
    return gain * x;
}

static void nested_calls(void)
{
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < N; i++)
        results[i] = square(square(reals[i]) - clamped(reals[i], -20, clamped(i, 5, square(7))));
    SHOW(results);
}

static int first_pair(int from, int total)
{
    for (int a = from; a < from + 6; a++) {
        for (int b = 0; b < 40; b++) {
            if (b == a)
                continue;
            if (numbers[a % N] + numbers[b] == total)
                return a * 100 + b;
        }
        total++;
    }
    return -total;
}

static void return_from_inside_loops(void)
{
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < N; i++)
        counts[i] = first_pair(i, i % 50);
    SHOW(counts);
}

static struct vector minus(struct vector a, struct vector b)
{
    a.x -= b.x;
    return (struct vector){.y = a.y - b.y, a.z - b.z, .x = a.x};
}

static struct vector turned(const struct vector *v)
{
    return (struct vector){v->y, v->z, v->x};
}

static void structs_by_value(void)
{
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < N; i++) {
        struct vector v = minus(points[i], minus((struct vector){reals[i], 1, 2}, points[i]));
        v = turned(&v);
        points[i] = v;
        results[i] = turned(&v).y;
    }
    SHOW(points);
    SHOW(results);
}

static unsigned next(unsigned *state)
{
    return *state = *state * 1664525 + 1013904223;
}

static void add_to(long *sum, unsigned value)
{
    *sum += value % 1000;
}

static void pointers_to_private_variables(void)
{
    long sum = 0;
    unsigned state;
#pragma omp parallel for private(state) reduction(+ : sum) /* anywhere */
    for (int i = 0; i < N; i++) {
        state = (unsigned)i;
        for (int k = 0; k < i % 5; k++)
            add_to(&sum, next(&state));
        counts[i] = (int)(next(&state) >> 8);
    }
    /* gcc and clang evaluate these arguments in opposite orders. */
#pragma omp parallel for /* host */
    for (int i = 0; i < N; i++) {
        unsigned seed = (unsigned)i;
        results[i] = clamped(next(&seed), 0, next(&seed));
    }
    printf("%ld\n", sum);
    SHOW(counts);
    SHOW(results);
}

static void cross(const double a[3], const double *b, double out[3])
{
    static const int AFTER[] = {1, 2, 0, 1};
    for (int k = 0; k < 3; k++)
        out[k] = a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3] + AFTER[k + 1];
}

static void private_arrays(void)
{
    int k;
#pragma omp parallel for private(k) /* anywhere */
    for (int i = 0; i < N - 3; i++) {
        double a[3], b[2][3], out[3];
        memcpy(a, &reals[i], sizeof a);
        memset(b, 0, sizeof b);
        for (k = 2; k >= 0; k--) {
            if (a[k] > 60)
                break;
            if (a[k] < -60)
                continue;
            b[1][k] = a[2 - k] + k;
        }
        cross(a, b[1], out);
        results[i] = out[0] + out[1] * out[2] + k + b[0][1];
    }
#pragma omp parallel for /* vector */
    for (int i = 0; i < N; i++) {
        int seen[4] = {0};
        seen[numbers[i] & 3]++;
        counts[i] = seen[1];
    }
    SHOW(results);
    SHOW(counts);
}

static float *cell(const struct grid *grid, int row, int column)
{
    return &grid->cells[row * grid->columns + column];
}

static void struct_of_pointers(const struct grid *from, struct grid *layers, int layer)
{
#pragma omp parallel for /* anywhere, checked */
    for (int i = 0; i < from->rows; i++)
        for (int j = 0; j < from->columns - 2; j++)
            *cell(&layers[layer], i, j) =
                from->filter ? *cell(from, i, j + from->filter->margin) * from->filter->weights[j]
                             : 1;
    SHOW(copies);
}

static void clearing_and_copying(int width)
{
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < N; i++) {
        memset(copies[i], 0, sizeof copies[i]);
        memcpy(copies[i] + 1, table[N - 1 - i], width * sizeof(float));
        memset(&copies[i][WIDTH - 2], i, 7);
    }
    SHOW(copies);
}

static int factorial(int n)
{
    return n > 1 ? n * factorial(n - 1) : 1;
}

int replaceable(int n);

__attribute__((weak)) int replaceable(int n)
{
    return n + 1;
}

static void calls_that_stay(void)
{
    double gain = 3;
#pragma omp parallel for /* host */
    for (int i = 0; i < N; i++)
        counts[i] = factorial(i % 9);
#pragma omp parallel for /* host */
    for (int i = 0; i < N; i++)
        counts[i] += replaceable(i);
#pragma omp parallel for /* host */
    for (int i = 0; i < N; i++)
        results[i] = gain * clamped(reals[i], -50, 50);
    SHOW(counts);
    SHOW(results);
}

int main(void)
{
    FILL(double, reals, N);
    FILL(int, numbers, N);
    FILL(float, table, N *WIDTH);
    FILL(double, points, 3 * N);
    nested_calls();
    return_from_inside_loops();
    structs_by_value();
    pointers_to_private_variables();
    private_arrays();
    struct grid from = {N, WIDTH, table[0], NULL}, layers[] = {{0}, {N, WIDTH, copies[0], NULL}};
    struct_of_pointers(&from, layers, 1);
    from.filter = &(__typeof__(*from.filter)){2, table[7]};
    struct_of_pointers(&from, layers, 1);
    clearing_and_copying(11);
    calls_that_stay();
    return 0;
}
