/* Conjugate gradients on a sparse matrix. It prints the matrix's bytes, and what is left. */
#include <stdio.h>
#include <stdlib.h>

#ifndef SIDE
#define SIDE 60
#endif
enum { N = SIDE * SIDE };

struct matrix {
    int starts[N + 1], columns[5 * N];
    double values[5 * N];
};

static struct matrix laplacian;

static void multiply(const int *starts, const int *columns, const double *values, const double *x,
                     double *y)
{
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        double sum = 0;
        for (int k = starts[i]; k < starts[i + 1]; k++)
            sum += values[k] * x[columns[k]];
        y[i] = sum;
    }
}

static double dot(const double *a, const double *b)
{
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < N; i++)
        sum += a[i] * b[i];
    return sum;
}

static void combine(double *out, const double *a, double factor, const double *b)
{
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        out[i] = a[i] + factor * b[i];
}

static int assemble(struct matrix *a)
{
    int count = 0;
    for (int i = 0; i < N; a->starts[++i] = count) {
        int neighbours[] = {i - SIDE, i % SIDE ? i - 1 : -1, i, (i + 1) % SIDE ? i + 1 : -1,
                            i + SIDE};
        for (int k = 0; k < 5; k++) {
            if (neighbours[k] < 0 || neighbours[k] >= N)
                continue;
            a->columns[count] = neighbours[k];
            a->values[count++] = k == 2 ? 4 : -1;
        }
    }
    return count;
}

int main(void)
{
    static double x[N], b[N], r[N], p[N], q[N];
    const struct matrix *a = &laplacian;
    int entries = assemble(&laplacian), step = 0;
    for (int i = 0; i < N; i++)
        x[i] = b[i] = i % 7;
    multiply(a->starts, a->columns, a->values, x, q);
    combine(r, b, -1, q);
    combine(p, r, 0, r);
    double norm = dot(r, r);
    for (; step < 40; step++) {
        multiply(a->starts, a->columns, a->values, p, q);
        double alpha = norm / dot(p, q), last = norm;
        combine(x, x, alpha, p);
        combine(r, r, -alpha, q);
        norm = dot(r, r);
        combine(p, r, norm / last, p);
    }
    printf("%zu %.6e\n", entries * (sizeof(int) + sizeof(double)) + sizeof a->starts, norm);

    return 0;
}
