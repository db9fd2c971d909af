/* Conjugate gradients on a 27-point Poisson matrix in compressed rows. */
#include "bench.h"

struct matrix {
    int rows, *first, *column;
    double *value;
};

static struct matrix poisson(int side)
{
    const int n = side * side * side;
    struct matrix a = {n, allocate(n + 1, sizeof(int)), allocate(27L * n, sizeof(int)),
                       allocate(27L * n, sizeof(double))};
    for (int i = 0, at = 0; i < n; a.first[++i] = at) {
        for (int near = 0; near < 27; near++) {
            int x = i % side + near % 3 - 1, y = i / side % side + near / 3 % 3 - 1,
                z = i / side / side + near / 9 - 1;
            if (x < 0 || x == side || y < 0 || y == side || z < 0 || z == side)
                continue;
            a.column[at] = (z * side + y) * side + x;
            a.value[at++] = near == 13 ? 26 : -1;
        }
    }
    return a;
}

static void multiply(const struct matrix *a, const double *x, double *y)
{
#pragma omp parallel for
    for (int i = 0; i < a->rows; i++) {
        double sum = 0;
        for (int k = a->first[i]; k < a->first[i + 1]; k++)
            sum += a->value[k] * x[a->column[k]];
        y[i] = sum;
    }
}

static double dot(int n, const double *x, const double *y)
{
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

static void combine(int n, const double *x, double scale, const double *y, double *out)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        out[i] = x[i] + scale * y[i];
}

int main(int argc, char **argv)
{
    struct matrix a = poisson(size_or(48, argc, argv));
    const int n = a.rows, steps = 150;
    uint64_t seed = 1;
    double *x = allocate(n, sizeof *x), *r = random_doubles(n, 0, 1, &seed),
           *p = allocate(n, sizeof *p), *q = allocate(n, sizeof *q);
    double residual = dot(n, r, r), previous = residual;
    for (int step = 0; step < steps; step++) {
        combine(n, r, residual / previous, p, p);
        multiply(&a, p, q);
        double length = residual / dot(n, p, q);
        combine(n, x, length, p, x);
        combine(n, r, -length, q, r);
        previous = residual;
        residual = dot(n, r, r);
    }
    printf("%.8g\n", dot(n, x, x));
    void *all[] = {a.first, a.column, a.value, x, r, p, q};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        free(all[i]);
    return 0;
}
