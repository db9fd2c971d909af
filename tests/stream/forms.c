/* Streams in every form that the pragmas take. The test compares what this prints with cc's. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT 40
#define SECTION 6

struct job {
    char kind; /* padding follows */
    long size;
    char name[12];
};

struct result {
    double mean;
    int parts[3];
};

static int read_job(int *left, struct job *job)
{
    job->kind = (char)('a' + *left % 3);
    job->size = *left * 7 % 11;
    snprintf(job->name, sizeof job->name, "job%d", *left % 1000);
    return (*left)-- > 0;
}

static struct result analyse(const struct job *job, int n)
{
    return (struct result){(double)job->size / (n + 1), {job->kind, n, (int)strlen(job->name)}};
}

static void write_result(FILE *out, const struct result *r)
{
    fprintf(out, "%g %d %d %d\n", r->mean, r->parts[0], r->parts[1], r->parts[2]);
}

static void structs(void)
{
    struct job job;
    int left = COUNT;
#pragma yoke stream
    for (int n = 0; read_job(&left, &job); n++) {
        struct result r;
#pragma yoke stage replicate in(job, n)out(r) cost(job.size) needs(memory : 2M, cores : 1)
        r = analyse(&job, n);
#pragma yoke stage in(r)
        write_result(stdout, &r);
    }
}

static int scale = 1, *weights, table[8];
static const int PRIMES[] = {2, 3, 5, 7};

static int weigh(int n)
{
    return scale * weights[2 + n % 3] + table[n % 8] + PRIMES[n % 4];
}

static void shared_data(int offset, const double factors[])
{
    static const char *const WORDS[] = {"one", "three"};
    const int twice = 2 * offset;
    int own[5] = {5, 6, 7, 8, 9};
    weights = own;
    scale = 3;
    for (int i = 0; i < 8; i++)
        table[i] = i * i;
    long total = 0;
#pragma yoke stream with(scale, weights[2 : 3], table, offset, factors[ : 2], own[1 : 2]) window(8)
    for (int n = 0; n < COUNT; n++) {
#pragma yoke stage replicate in(n)out(value)
        double value = weigh(n) + offset + twice * factors[n % 2] + own[1 + n % 2] +
                       (double)strlen(WORDS[n % 2]);
        total += (long)value;
        printf("%d %g %ld\n", n, value, total);
    }
    weights = NULL;
    printf("total %ld\n", total);
}

static void release(char *text)
{
    free(text);
}

/* Blocks from malloc, which the source or a stage makes and a later stage frees. */
static void blocks(void)
{
    int n = 0;
#pragma yoke stream
    while (n++ < COUNT) {
        int length = 1 + n % 9, size;
        char *text = malloc(length), *louder;
        memset(text, 'a' + n % 26, length);
#pragma yoke stage replicate in(text[0 : length])out(louder[0 : size])
        {
            if (length == 4) {
                free(text);
                continue;
            }
            size = length + 2;
            louder = malloc(size);
            snprintf(louder, size, "%.*s!", length, text);
        }
#pragma yoke stage replicate in(louder[0 : size])out(louder[0 : size]) cost(size)
        louder[0] -= 'a' - 'A';
#pragma yoke stage in(louder[0 : size], text[0 : length])
        printf("%.*s %s\n", length, text, louder);
        release(louder);
        free(text);
    }
}

/* Buffers that are made once and used for every item, and counters declared at the top. */
static void buffers(void)
{
    int i, n, used;
    long sum, all[COUNT * SECTION], *doubled = malloc(sizeof(long) * SECTION * 2);
    for (i = 0; i < COUNT * SECTION; i++)
        all[i] = i * 3L % 17;
#pragma yoke stream
    for (n = 0; n < COUNT; n++) {
        int histogram[4] = {1, 0, 0, n};
#pragma yoke stage replicate in(all[n * SECTION : SECTION]) out(doubled[1 : used], histogram)
        for (i = used = 0; i < SECTION; i++) {
            doubled[++used] = 2 * all[n * SECTION + i];
            histogram[all[n * SECTION + i] % (sizeof histogram / sizeof *histogram)]++;
        }
#pragma yoke stage
        {
            for (sum = 0, i = 1; i <= used; i++)
                sum += doubled[i];
            printf("%ld %d %d\n", sum, histogram[0], histogram[3]);
        }
    }
    free(doubled);
}

/* Local types; two stages side by side; a serial stage before a replicated one; and two that print.
 */
static void diamond(void)
{
    typedef struct {
        long low, high;
    } pair;
    enum { SHIFT = 3 };
    struct tally {
        long count, *address;
    } tally = {0, &tally.count};
    long position = 0;
    int n = 0;
#pragma yoke stream
    do {
        pair both = {n, n << SHIFT};
        long left, right;
#pragma yoke stage in(both)
        position += both.high;
#pragma yoke stage replicate in(both, position)out(left)
        left = both.low + position;
#pragma yoke stage replicate in(both)out(right)
        if (both.low % 2)
            right = (long)strlen(__func__);
        else
            right = ((pair){both.high, 1}).low;
#pragma yoke stage in(left)
        printf("%ld ", left);
#pragma yoke stage in(right)
        {
            assert(tally.address == &tally.count);
            printf("%ld %ld\n", right, ++*tally.address);
        }
    } while (++n < COUNT);
    printf("%ld %ld\n", position, tally.count);
}

static int steps;

static void step(void)
{
    steps += 2;
}

static void (*const TABLE[])(void) = {step};

/* Changes that no clause lists: by a library, in a function, and in part of a filled section. */
static void unlisted_changes(void)
{
    struct {
        int items;
    } seen = {0};
#pragma yoke stream
    for (int n = 0; n < COUNT; n++) {
        char text[] = "..3,4", *words = text;
        int *marks = calloc(8, sizeof *marks), length = sizeof text - 2;
#pragma yoke stage
        TABLE[0]();
#pragma yoke stage replicate in(n, steps, words[2 : length])out(marks[0 : 8])
        {
            char *place;
            marks[n % 8] = steps + (int)strtol(strtok_r(words + 2, ",", &place), NULL, 10);
        }
#pragma yoke stage in(marks[0 : 8], words[2 : length])
        {
            printf("%d %d %.*s\n", marks[0], marks[7], length, words + 2);
            seen.items++;
            free(marks);
        }
    }
    printf("%d %d\n", seen.items, steps);
}

/* The source may skip an item, and leave by any way. */
static long leaves(int way)
{
    long sum = 0;
#pragma yoke stream unordered
    for (int n = 0;; n++) {
        if (n % 4 == 1)
            continue;
        if (n == COUNT && way == 0)
            break;
        if (n == COUNT && way == 1)
            return sum;
        if (n == COUNT)
            goto done;
        long cube;
#pragma yoke stage replicate in(n)out(cube)
        for (cube = n;; cube *= n) {
            switch (n % 5) {
            case 0:
                cube++;
                break;
            }
            if (cube > n * n || n < 2)
                break;
        }
#pragma yoke stage in(cube)
        sum += cube;
    }
    sum++;
done:
    return -sum;
}

static long inner_stream(int count)
{
    long sum = 0;
#pragma yoke stream
    for (int n = 0; n < count; n++)
#pragma yoke stage
        sum += n;
    return sum;
}

static void loops_in_stages(int threads)
{
    long grand = 0;
#pragma yoke stream with(threads)
    for (int n = 0; n < 6; n++) {
        int squares[500];
#pragma yoke stage replicate in(n)out(squares)
        {
#pragma omp parallel for num_threads(threads)
            for (int i = 0; i < 500; i++)
                squares[i] = (i + n) * (i + n);
            squares[0] = (int)inner_stream(n);
        }
#pragma yoke stage in(squares)
#pragma omp parallel for reduction(+ : grand)
        for (int i = 0; i < 500; i++)
            grand += squares[i];
    }
    printf("%ld\n", grand);
}

int main(void)
{
    structs();
    shared_data(4, (double[]){0.5, 1.5});
    blocks();
    buffers();
    diamond();
    unlisted_changes();
    for (int way = 0; way < 3; way++)
        printf("%ld\n", leaves(way));
    loops_in_stages(2);
    return 0;
}
