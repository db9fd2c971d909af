/* Loops in which data decides the addresses, and what each thread has to itself. */
#include "check.h"

#include <omp.h>
#include <string.h>

enum { N = 1201, PER_ROW = 7, BINS = 37, MOST_THREADS = 64 };

struct matrix {
    int rows;
    int *starts, *columns;
    double *values;
};

static struct matrix banded(void)
{
    struct matrix a = {N, zeroed(N + 1, sizeof(int)), zeroed((size_t)N * PER_ROW, sizeof(int)),
                       zeroed((size_t)N * PER_ROW, sizeof(double))};
    for (int i = 0, k = 0; i < N; a.starts[++i] = k)
        for (int left = (int)(next_number() % (PER_ROW + 1)); left; left--)
            a.columns[k++] = (i + (int)(next_number() % 90)) % N;
    FILL(double, a.values, N *PER_ROW);
    return a;
}

static void multiply(const struct matrix *a, const double *x, double *y)
{
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < a->rows; i++) {
        double sum = 0;
        for (int k = a->starts[i]; k < a->starts[i + 1]; k++)
            sum += a->values[k] * x[a->columns[k]];
        y[i] = sum / 256;
    }
}

/* Halfway, the host changes which elements the loop reads. */
static void sparse_products(void)
{
    struct matrix a = banded();
    double *x = zeroed(N, sizeof *x), *y = zeroed(N, sizeof *y);
    FILL(double, x, N);
    for (int step = 0; step < 3; step++) {
        multiply(&a, x, y);
        a.columns[step] = N - 1 - step;
        multiply(&a, y, x);
    }
    show(__func__, x, N * sizeof *x);
    free(x);
    free(y);
    free(a.starts);
    free(a.columns);
    free(a.values);
}

/* The second call's arrays overlap, so it can be proved only for one thread, in order. */
static void gather(const float *from, const long *order, const unsigned *again, float *to,
                   int threads)
{
#pragma omp parallel for num_threads(threads) schedule(static, 16) /* anywhere */
    for (int i = 0; i < N; i++)
        to[i] = order[i] < 0 ? 0 : from[again[order[i]]] + 1;
}

/* Only its `simd` directive lets the inner loop fill lanes. */
static void listed_sums(const int *listed, const double *weights, double *sums)
{
    enum { LANES = 16 };
#pragma omp parallel for /* anywhere */
    for (int pack = 0; pack < N / LANES; pack++) {
#pragma omp simd /* anywhere, inner */
        for (int lane = 0; lane < LANES; lane++) {
            double sum = 0;
            for (int k = 0; k < pack; k++)
                sum += weights[listed[k]] / (1 + lane + sum * sum);
            sums[pack * LANES + lane] = sum;
        }
    }
}

static void lists(const int *bins)
{
    static double weights[BINS], sums[N];
    FILL(double, weights, BINS);
    listed_sums(bins, weights, sums);
    SHOW(sums);
}

static void gathers(void)
{
    static float from[N], to[N];
    static long order[N];
    static unsigned again[N];
    FILL(float, from, N);
    for (int i = 0; i < N; i++) {
        order[i] = (long)(next_number() % N) - 1;
        again[i] = next_number() % N;
    }
    gather(from, order, again, to, 2);
    SHOW(to);
    gather(from, order, again, from, 1);
    SHOW(from);
}

int count = N;

static void scatters(const int *bins)
{
    int *places = zeroed(N, sizeof *places), *out = zeroed(N, sizeof *out);
    static long halves[2 * BINS];
    for (int i = 0; i < N; i++)
        places[i] = i * 7 % N;
#pragma omp parallel for /* vector */
    for (int i = 0; i < N; i++)
        out[places[i]] = bins[i] + count;
    show(__func__, out, N * sizeof *out);

    /* Free of races only because of the part that each thread gets. */
#pragma omp parallel for num_threads(2) schedule(static, 5) /* vector */
    for (int i = 0; i < N; i++)
        halves[i / 5 % 2 * BINS + bins[i]] = halves[i / 5 % 2 * BINS + bins[i]] % 1000 * 3 + i;
    SHOW(halves);
    free(places);
    free(out);
}

static void histograms(const int *bins)
{
    long counts[BINS] = {5}, *some = zeroed(BINS, sizeof *some);
    static double weights[BINS];
    static unsigned char marks[BINS];
    int first = 3;
#pragma omp parallel for reduction(+ : counts) /* vector */
    for (int i = 0; i < N; i++)
        counts[bins[i]] += i;
#pragma omp parallel for reduction(max : some[first : BINS - first])                               \
    schedule(dynamic, 9) /* vector */
    for (int i = 0; i < N; i++)
        if (bins[i] >= first && i > some[bins[i]])
            some[bins[i]] = i;
#pragma omp parallel for /* vector */
    for (int i = 0; i < N; i++) {
#pragma omp atomic
        counts[bins[i]]--;
#pragma omp atomic
        weights[bins[N - 1 - i]] += i % 8 * 0.25;
#pragma omp atomic update
        marks[bins[i]] = (unsigned char)i ^ marks[bins[i]];
    }
    SHOW(counts);
    SHOW(weights);
    SHOW(marks);
    show(__func__, some, BINS * sizeof *some);
    free(some);
}

static double scratch[BINS];
static long visits;
#pragma omp threadprivate(scratch, visits)

static void of_each_thread(const int *bins)
{
    static double out[N];
    long partial[MOST_THREADS] = {0}, total = 0;
    int table[100];
#pragma omp parallel for num_threads(3) /* vector */
    for (int i = 0; i < N; i++) {
        for (int k = 0; k <= bins[i]; k++)
            scratch[k] = k * i;
        out[i] = scratch[bins[i] / 2] + (double)visits++;
    }
#pragma omp parallel for num_threads(3) /* vector */
    for (int i = 0; i < N; i++)
        partial[omp_get_thread_num()] += bins[i];
#pragma omp parallel for private(table) reduction(+ : total) /* vector */
    for (int i = 0; i < N; i++) {
        int stack[200], depth = 0;
        for (int k = 0; k < 100; k++)
            table[k] = k ^ i;
        for (int k = bins[i]; k; k--)
            stack[depth++] = table[k];
        while (depth--)
            total += (long)stack[depth] * depth;
    }
#pragma omp parallel
    {
        int *own = zeroed(BINS, sizeof *own);
#pragma omp for /* vector */
        for (int i = 0; i < N; i++) {
            for (int k = 0; k < BINS; k++)
                own[k] = k + i;
            out[i] += own[bins[i]];
        }
        free(own);
    }
    SHOW(out);
    SHOW(partial);
    printf("%ld %ld\n", total, visits);
}

static void other_forms(const int *bins, int length)
{
    static int out[N];
    long sum = 0;
#pragma omp simd reduction(+ : sum) /* vector */
    for (int i = 0; i < length; i++)
        sum += out[i] += bins[i] * 3;
#pragma omp parallel
#pragma omp loop /* anywhere */
    for (int i = 0; i < N; i++)
        out[i] ^= i;
    SHOW(out);
    printf("%ld\n", sum);
}

int main(void)
{
    static int bins[N];
    for (int i = 0; i < N; i++)
        bins[i] = (int)(next_number() % BINS);
    sparse_products();
    gathers();
    lists(bins);
    scatters(bins);
    histograms(bins);
    of_each_thread(bins);

    other_forms(bins, N);
    other_forms(bins, 9);
    return 0;
}
