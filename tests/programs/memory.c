/* Loops that go wrong if a device touches one byte too many. */
#include "check.h"

#include <sys/mman.h>
#include <unistd.h>

enum { N = 1003 };

static unsigned char bytes[3 * N];
static double numbers[2 * N + 8];

static void neighbouring_bytes(void)
{
#pragma omp parallel for /* anywhere */
    for (int i = 1; i < N; i++)
        bytes[i] = (unsigned char)(7 * i);
    SHOW(bytes);
}

/* Iteration i owns column i, so every device's bytes lie between the others'. */
static void interleaved_bytes(int width, unsigned char *image)
{
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < width; i++)
        for (int row = 0; row < 3 * N / width; row++)
            image[row * width + i] += (unsigned char)(row ^ i);
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < width; i++)
        for (int row = 0; row < 3 * N / width; row++)
            if (image[row * width + i] % 3 == 0)
                image[row * width + i] = (unsigned char)(row + i);
    SHOW(bytes);
}

static void interleaved_arguments(unsigned char *even, unsigned char *odd)
{
#pragma omp parallel for /* anywhere */
    for (long i = 0; i < N; i++) {
        even[3 * i] = (unsigned char)i;
        odd[3 * i] ^= 0x55;
    }
    SHOW(bytes);
}

/* On one thread, arguments that overlap are no race: the result is that of running in order. */
static void add(int threads, double *to, const double *from)
{
#pragma omp parallel for num_threads(threads) /* anywhere, checked */
    for (int i = 0; i < N; i++)
        to[i] = to[i] / 2 + from[i];
    SHOW(numbers);
}

static void overlapping_arguments(void)
{
    FILL(double, numbers, 2 * N + 8);
    add(2, numbers, numbers + N);
    add(2, numbers, numbers);
    add(1, numbers + 1, numbers);
    add(1, numbers, numbers + 3);
    add(1, numbers + N - 1, numbers);
}

static int scale = 3;

static void write_to_a_variable_that_is_read(int *to, int n)
{
#pragma omp parallel for num_threads(1) /* anywhere, checked */
    for (int i = 0; i < n; i++) {
        to[i] = scale + 1;
        bytes[i] = (unsigned char)scale;
    }
    SHOW(bytes);
}

static void optional_weights(const double *weights)
{
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < N; i++)
        numbers[i] += weights ? weights[i] : 1;
    SHOW(numbers);
}

/* Touching the page before or after the array is a crash. */
static void guarded_neighbours(int n, const float *in, const int *wanted)
{
    static float sums[1 << 14];
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < n; i++)
        sums[i] = (i > 0 ? in[i - 1] : 0) + (i + 1 < n ? in[i + 1] : 0);
#pragma omp parallel for /* anywhere, at home */
    for (int i = 0; i < n; i++)
        if (wanted[i])
            sums[i] += in[i + 5];
    SHOW(sums);
}

static void between_protected_pages(void)
{
    static int wanted[1 << 14];
    size_t page = (size_t)getpagesize();
    char *pages = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + page, page, PROT_READ | PROT_WRITE) != 0)
        abort();
    int n = (int)(page / sizeof(float));
    FILL(float, pages + page, n);
    for (int i = 0; i < n; i++)
        wanted[i] = i + 5 < n && i % 3;
    guarded_neighbours(n, (const float *)(pages + page), wanted);
    munmap(pages, 3 * page);
}

int main(void)
{
    static int spare[N];
    neighbouring_bytes();
    interleaved_bytes(3, bytes);
    interleaved_bytes(59, bytes);
    interleaved_arguments(bytes, bytes + 1);
    overlapping_arguments();
    write_to_a_variable_that_is_read(spare, N);
    write_to_a_variable_that_is_read(&scale, 1);
    optional_weights(NULL);
    optional_weights(numbers + N);
    between_protected_pages();
    return 0;
}
