/* What generated CPU kernels are written in: its types and scalar helpers. */
#ifndef YOKE_KERNEL_H
#define YOKE_KERNEL_H

#include <yoke/loop.h>

typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long i64;
typedef unsigned long u64;
typedef float f32;
typedef double f64;

#define yoke_f32_from_bits(bits) (((union yoke_value){.integer = (i64)(bits)}).f32)
#define yoke_f64_from_bits(bits) (((union yoke_value){.integer = (i64)(bits)}).f64)

/* Weak, since two objects built from the same text have the same names, and the same code. */
#define YOKE_SHARED __attribute__((weak, visibility("hidden")))

/* C leaves open which of two zeros these give. Every device gets the same definition. */
#define YOKE_EXTREME(name, type, beats)                                                            \
    static inline type name(type a, type b)                                                        \
    {                                                                                              \
        return a beats b || b != b ? a : b;                                                        \
    }
YOKE_EXTREME(yoke_fmin_f32, f32, <)
YOKE_EXTREME(yoke_fmax_f32, f32, >)
YOKE_EXTREME(yoke_fmin_f64, f64, <)
YOKE_EXTREME(yoke_fmax_f64, f64, >)

enum { YOKE_LEAST_RUN = 4 };

/* On the first trip of a run, a value lies from `low` to `high`, and each trip adds `slope`. These
 * cut the run to the trips on which something stays true of it, which may be none. */
static inline void yoke_keep_within(u64 *run, i64 low, i64 high, i64 slope, i64 least, i64 most)
{
    u64 trips = low < least || high > most || low > high ? 0
                : slope > 0                              ? (u64)(most - high) / slope + 1
                : slope < 0                              ? (u64)(low - least) / -slope + 1
                                                         : *run;
    *run = trips < *run ? trips : *run;
}

static inline void yoke_keep_from_zero(u64 *run, i64 low, i64 high, i64 slope)
{
    const i64 far = 1L << 61;
    yoke_keep_within(run, low, high, slope, low > 0 ? 1 : -far, low > 0 ? far : -1);
}

static inline i64 yoke_keep_quotient(u64 *run, i64 low, i64 high, i64 slope, i64 divisor)
{
    if (!*run || divisor <= 0 || low < 0)
        return (i64)(*run = 0);
    i64 quotient = low / divisor, least = quotient * divisor;
    yoke_keep_within(run, low, high, slope, least, least + (divisor - 1));
    return quotient;
}

/* Iterations are packed within batches of this many. */
enum { YOKE_BATCH = 4096 };

/* Eight classes for each doubling, from the bits of the float. */
static inline int yoke_class_of(i32 trips)
{
    union {
        f32 real;
        i32 bits;
    } key = {trips > 0 ? (f32)trips : 1};
    return (key.bits >> 20) - (127 << 3);
}

/* Sorts `picks` and their `trips`, the most first, if vectors of `width` lanes would otherwise idle
 * for more than `least_waste` trips a lane. Returns whether it did. */
static __attribute__((noinline, unused)) int yoke_sort_picks(u16 *picks, i32 *trips, int count,
                                                             int width, int least_waste)
{
    i64 waste = 0;
    for (int at = 0; at + width <= count; at += width) {
        i64 most = 0;
        for (int i = at; i < at + width; i++) {
            most = trips[i] > most ? trips[i] : most;
            waste -= trips[i] > 0 ? trips[i] : 0;
        }
        waste += most * width;
    }
    if (waste <= (i64)count * least_waste)
        return 0;
    u16 starts[32 << 3] = {0}, sorted[YOKE_BATCH];
    for (int i = 0; i < count; i++)
        starts[yoke_class_of(trips[i])]++;
    for (int kind = (32 << 3) - 1, at = 0; kind >= 0; kind--) {
        at += starts[kind];
        starts[kind] = (u16)(at - starts[kind]);
    }
    i32 sorted_trips[YOKE_BATCH];
    for (int i = 0; i < count; i++) {
        int place = starts[yoke_class_of(trips[i])]++;
        sorted[place] = picks[i];
        sorted_trips[place] = trips[i] > 0 ? trips[i] : 0;
    }
    __builtin_memcpy(picks, sorted, (u64)count * sizeof *picks);
    __builtin_memcpy(trips, sorted_trips, (u64)count * sizeof *trips);
    return 1;
}

/* How many of the sorted ones are so much longer than the next that they are quicker alone, if a
 * trip of `width` lanes takes as long as `slowness` scalar ones. */
static inline int yoke_count_loners(const i32 *trips, int count, int width, int slowness)
{
    i64 together = 0;
    int loners = 0;
    for (int i = 0; i < width && i < count; i++)
        together += trips[i];
    for (; loners < count && together < (i64)trips[loners] * slowness; loners++)
        together += (loners + width < count ? trips[loners + width] : 0) - trips[loners];
    return loners;
}

#endif
