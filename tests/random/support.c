#include "support.h"

#include "base/common.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

/* Arrays that overlap share an allocation, so it must hold the largest. */
enum { MOST_ARRAYS = 8, SHARED_BYTES = 1 << 25 };

static struct array {
    const char *type;
    char *start;
    size_t bytes;
    bool allocated;
} arrays[MOST_ARRAYS];
static char **tables[MOST_ARRAYS];
static int array_count, table_count, usual_threads;
static uint64_t values, overlapping;

static double any_real(void)
{
    static const double RARE[] = {0.0, -0.0, 1, 1e-40, 1e-310, 3e38, INFINITY, -77};
    uint64_t bits = next_random(&values);
    return bits % 512 < 8 ? RARE[bits % 8] : (double)(bits >> 11) * 0x1p-50 - 4;
}

/* A struct is filled and read as if it were all of its fields' type. */
static void fill(const char *type, char *at, const char *stop)
{
    for (size_t width; at < stop; at += width) {
        union {
            uint64_t bits;
            double twice;
            float single;
        } value = {next_random(&values)};
        width = ends_with(type, "float") ? sizeof(float) : sizeof(double);
        if (ends_with(type, "float"))
            value.single = (float)any_real();
        else if (ends_with(type, "double"))
            value.twice = any_real();
        else if (value.bits % 2)
            value.bits &=
                ends_with(type, "long") || ends_with(type, "size_t") ? 0x3e : 0x3e0000003e;
        memcpy(at, &value, at + width < stop ? width : (size_t)(stop - at));
    }
}

/* Which NaN an operation gives is not fixed, so all count as one. */
static uint64_t hash_of(const struct array *array)
{
    bool is_single = ends_with(array->type, "float"), is_double = ends_with(array->type, "double");
    size_t width = is_single ? sizeof(float) : is_double ? sizeof(double) : 1;
    uint64_t hash = 0;
    for (const char *at = array->start; at < array->start + array->bytes; at += width) {
        uint64_t bits = 0;
        memcpy(&bits, at, width);
        if ((is_single && (bits << 33 >> 33) > 0x7f800000) ||
            (is_double && (bits << 1 >> 1) > 0x7ff0000000000000))
            bits = 1;
        hash = (hash ^ bits) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 29;
    }
    return hash;
}

void begin(int loop, int overlap)
{
    printf("loop%d:", loop);
    overlapping = (uint64_t)overlap;
    usual_threads = omp_get_max_threads();
    if (overlap)
        omp_set_num_threads(1);
}

void adopt(const char *type, void *array, size_t bytes)
{
    arrays[array_count++] = (struct array){type, array, bytes, false};
    fill(type, array, (char *)array + bytes);
}

void *provide(const char *type, size_t bytes, size_t element_bytes)
{
    static const size_t SHIFTS[] = {0, 0, 1, 1, 2, 3, 17, 200};
    for (int i = 0; i < array_count && overlapping; i++) {
        struct array *old = &arrays[i];
        if (!old->allocated || !same_text(old->type, type))
            continue;
        size_t shift = SHIFTS[next_random(&overlapping) % COUNT(SHIFTS)] * element_bytes;
        if (shift + bytes > SHARED_BYTES)
            abort();
        if (shift + bytes > old->bytes) {
            fill(type, old->start + old->bytes, old->start + shift + bytes);
            old->bytes = shift + bytes;
        }
        return old->start + shift;
    }
    char *start = malloc(overlapping ? SHARED_BYTES : bytes);
    if (!start || bytes > SHARED_BYTES)
        abort();
    adopt(type, start, bytes);
    arrays[array_count - 1].allocated = true;
    return start;
}

void *rows_in(void *array, long count, size_t row_bytes)
{
    char **rows = tables[table_count++] = (char **)calloc((size_t)count, sizeof *rows);
    uint64_t order = next_random(&values) % 8;
    if (!rows)
        abort();
    for (long i = 0; i < count; i++) {
        long place = order < 3                                       ? count - 1 - i
                     : order == 3 && count > 3 && (i == 1 || i == 2) ? 3 - i
                                                                     : i;
        rows[i] = (char *)array + (size_t)place * row_bytes;
    }
    return (void *)rows;
}

void end(void)
{
    while (table_count)
        free((void *)tables[--table_count]);
    for (int i = 0; i < array_count; i++) {
        printf(" %016lx", hash_of(&arrays[i]));
        if (arrays[i].allocated)
            free(arrays[i].start);
    }
    printf("\n");
    array_count = 0;
    omp_set_num_threads(usual_threads);
}

void touch(void)
{
}

unsigned meddle(void *array, size_t byte)
{
    return ((unsigned char *)array)[byte]++;
}

/* The least of two zeros may be either. */
void show_real(const char *name, double value)
{
    printf(" %s=%a", name, isnan(value) ? NAN : value + 0);
}

void show_integer(const char *name, long value)
{
    printf(" %s=%ld", name, value);
}
