/* Loops that are tiled, staged, straightened or summed in order, at sizes around each one's edges.
 * Every array has just its size, so that AddressSanitizer sees a lane that strays. */
#include "check.h"

#include <math.h>
#include <sys/mman.h>

static void *filled_bytes(size_t count)
{
    uint8_t *bytes = zeroed(count, 1);
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)next_number();
    return bytes;
}

/* The last tiles overlap their neighbours, and must not add to an element twice. */
static void product(int rows, int columns, int depth)
{
    double *a = zeroed((size_t)rows * depth, sizeof *a),
           *b = zeroed((size_t)columns * depth, sizeof *b),
           *c = zeroed((size_t)rows * columns, sizeof *c);
    FILL(double, a, rows *depth);
    FILL(double, b, columns *depth);
    FILL(double, c, rows *columns);
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            for (int k = 0; k < depth; k++)
                c[i * columns + j] += a[i * depth + k] * b[j * depth + k];
    show(__func__, c, sizeof *c * rows * columns);
    free(a);
    free(b);
    free(c);
}

static void nearest(int n, int size, int count)
{
    float *points = zeroed((size_t)n * size, sizeof *points), *firsts = zeroed(n, sizeof *firsts);
    FILL(float, points, n *size);
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < n; i++) {
        float least = INFINITY;
        int best = 0;
        for (int c = 0; c < count; c++) {
            float distance = 0;
            for (int d = 0; d < size; d++)
                distance += fabsf(points[i * size + d] - points[c * size + d]);
            if (distance < least) {
                least = distance;
                best = c;
            }
        }
        firsts[i] = least + points[(size_t)best * size];
    }
    show(__func__, firsts, sizeof *firsts * n);
    free(points);
    free(firsts);
}

/* The search's first value is no index, and the page before the array is not there. */
static void found(int count)
{
    const size_t page = 65536;
    char *block = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED || mprotect(block, page, PROT_NONE))
        abort();
    static float results[100];
    float *marks = (float *)(block + page);
    FILL(float, marks, count);
#pragma omp parallel for /* anywhere, perhaps */
    for (int i = 0; i < 100; i++) {
        int last = -1;
        for (int k = 0; k < count; k++)
            if (marks[k] > (float)i)
                last = k;
        results[i] = last < 0 ? 0 : marks[last];
    }
    SHOW(results);
    munmap(block, 2 * page);
}

static int clamp(int value, int least, int most)
{
    return value < least ? least : value > most ? most : value;
}

/* The images are neighbours, so the launch's proof must see that a clamped row stays inside. */
static void filter(int width, int height, int reach)
{
    size_t count = (size_t)width * height;
    uint8_t *to = filled_bytes(2 * count), *from = to + count;
#pragma omp parallel for /* anywhere */
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            int sum = 0;
            for (int dy = -reach; dy <= reach; dy++)
                for (int dx = -reach; dx <= reach; dx++)
                    sum += (dx + 3 * dy) *
                           from[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
            to[y * width + x] = (uint8_t)sum;
        }
    }
    show(__func__, to, count);
    free(to);
}

static void flattened(unsigned width, unsigned height)
{
    short *from = filled_bytes(sizeof *from * width * height),
          *to = zeroed((size_t)width * height, sizeof *to);
#pragma omp parallel for /* anywhere */
    for (unsigned i = 0; i < width * height; i++) {
        unsigned row = i / width * width, x = i % width;
        to[i] = (short)(from[row + (x + 1) % width] - from[row + (x + width - 1) % width] + x);
    }
    show(__func__, to, sizeof *to * width * height);
    free(from);
    free(to);
}

/* An atom that is far from all has no term, and keeps the sign of its zero. */
static void neighbours(int n)
{
    int *counts = zeroed(n, sizeof *counts), *lists = zeroed((size_t)n * n, sizeof *lists);
    double *at = zeroed(n, sizeof *at), *force = zeroed(n, sizeof *force);
    FILL(double, at, n);
    at[n / 2] = 1e6;
    for (int i = 0; i < n; i++)
        while (counts[i] < i)
            lists[i * n + counts[i]++] = (i + 1 + (int)(next_number() % (n - 1))) % n;
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < n; i++) {
        double sum = -0.0;
        for (int k = 0; k < counts[i]; k++) {
            double gap = at[i] - at[lists[i * n + k]], squared = gap * gap + 0.1;
            if (squared < 5000)
                sum += gap / (squared * sqrt(squared));
        }
        force[i] = sum;
    }
    show(__func__, force, sizeof *force * n);
    free(counts);
    free(lists);
    free(at);
    free(force);
}

/* Vectors take their trips in turn, and lanes that have left must stop counting. */
static void roots(int n, int most)
{
    double *numbers = zeroed(n, sizeof *numbers);
    int *counts = zeroed(n, sizeof *counts);
    FILL(double, numbers, n);
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < n; i++) {
        double square = fabs(numbers[i]), root = 1;
        int steps = -2;
        while (steps < most && fabs(root * root - square) > 1e-9) {
            root = (root + square / root) / 2;
            steps++;
        }
        numbers[i] = root;
        counts[i] = steps;
    }
    show(__func__, numbers, sizeof *numbers * n);
    show(__func__, counts, sizeof *counts * n);
    free(numbers);
    free(counts);
}

/* With one trip a loop may read what it has just written, at an address that stays put. */
static void scaled(int n, int shift)
{
    float *row = zeroed(n + shift, sizeof *row), *copy = zeroed(n, sizeof *copy);
    FILL(float, row, n + shift);
#pragma omp parallel for /* anywhere, perhaps */
    for (int i = 0; i < n; i++) {
        row[i + shift] += 1;
        copy[i] = row[i + shift] * row[0];
    }
    show(__func__, copy, sizeof *copy * n);
    free(row);
    free(copy);
}

/* Idle lanes point into pages that are not there, before the bytes and after them. */
static void fenced(int margin)
{
    const int page = 65536, n = page + 2 * margin;
    uint8_t *block = mmap(NULL, 3 * (size_t)page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED || mprotect(block + page, page, PROT_READ | PROT_WRITE))
        abort();
    uint8_t *bytes = block + page;
    float *weights = zeroed(n, sizeof *weights);
    for (int i = 0; i < page; i++) {
        bytes[i] = (uint8_t)next_number();
        weights[i + margin] = (float)(i % 50 != 7);
    }
#pragma omp parallel for /* anywhere, perhaps */
    for (int i = 0; i < n; i++)
        if (weights[i] > 0)
            weights[i] *= (float)bytes[i - margin];
    show(__func__, weights, sizeof *weights * n);
    munmap(block, 3 * (size_t)page);
    free(weights);
}

/* Copying the first member changes the subscript of the second. */
static void hops(int n)
{
    struct stop {
        int next;
        float fare;
    } *stops = zeroed(n, sizeof *stops);
    float *fares = zeroed(n, sizeof *fares);
    for (int i = 0; i < n; i++)
        stops[i] = (struct stop){(int)(next_number() % n), (float)i};
#pragma omp parallel for /* anywhere, perhaps */
    for (int i = 0; i < n; i++) {
        struct stop at = stops[i];
        at = stops[(unsigned)at.next % (unsigned)n];
        fares[i] = at.fare + (float)at.next / 128;
    }
    show(__func__, fares, sizeof *fares * n);
    free(stops);
    free(fares);
}

static const int ACROSS[] = {0, 1, 0, -1, 0, 1, -1}, OPPOSITE[7] = {0, 3, 4, 1, 2, 6, 5};
static const signed char PAIRS[7][2] = {{1, -2}, {3}, {5, 6}, {(signed char)200, 7}, {8, 9}};
static const short NAMED[7] = {[3] = 4, 5, [1] = 2};

/* Tables are read as the loop is compiled, where their initialisers are plain. */
static void lattice(int n)
{
    float *from = zeroed((size_t)7 * n, sizeof *from), *to = zeroed((size_t)7 * n, sizeof *to);
    FILL(float, from, 7 * n);
#pragma omp parallel for /* anywhere */
    for (int x = 0; x < n; x++) {
        float near[7];
        for (int q = 0; q < 7; q++)
            near[q] = from[q * n + (x - ACROSS[q] + n) % n];
        for (int q = 0; q < 7; q++)
            to[q * n + x] = near[OPPOSITE[q]] * (float)(PAIRS[q][0] + 3 * PAIRS[q][1] + NAMED[q]);
    }
    show(__func__, to, sizeof *to * 7 * n);
    free(from);
    free(to);
}

int main(void)
{
    static const int SIZES[] = {3, 15, 32, 33, 71};
    for (int i = 0; i < 5; i++) {
        product(SIZES[4 - i], SIZES[i], 9);
        product(SIZES[i], SIZES[i], 20);
        nearest(SIZES[i], 7, 3);
        filter(2 * SIZES[i], 9, i);
        flattened(SIZES[i], 9);
        neighbours(SIZES[i]);
        lattice(SIZES[i]);
        found(i);
        hops(SIZES[i]);
        roots(SIZES[i], 3 * i - 2);
        scaled(SIZES[i], 1);
        fenced(SIZES[i]);
    }
    scaled(1, 0);
    product(530, 40, 3);   /* more than one strip of rows */
    product(9, 33, 17000); /* more than the workspace holds */
    nearest(33, 33000, 3);
    return 0;
}
