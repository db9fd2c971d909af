/* The types and vector operations in which generated CPU kernels are written.
 *
 * A mask is an integer vector, a full register wide, whose lanes are 0 or -1. The operations that
 * GCC's vector extensions lack are inline assembly, which gcc and clang read alike, and which
 * spares each kernel the half second that <immintrin.h> takes to parse. The file that includes
 * this one first defines YOKE_SSE2, YOKE_AVX2, YOKE_AVX512, YOKE_NEON or none of them. */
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

/* Declares, for example, f64x4, and f64x4u for unaligned memory. */
#define YOKE_VECTOR(type, lanes)                                                                   \
    typedef type type##x##lanes __attribute__((vector_size(sizeof(type) * (lanes))));              \
    typedef type type##x##lanes##u                                                                 \
        __attribute__((vector_size(sizeof(type) * (lanes)), aligned(1), may_alias))

#define YOKE_EACH_LANE(v) for (unsigned lane = 0; lane < sizeof(v) / sizeof((v)[0]); lane++)

/* `mask` has the lane width of `yes` and `no`. */
#define yoke_blend_bits(mask, yes, no)                                                             \
    ((__typeof__(yes))(((mask) & (__typeof__(mask))(yes)) | (~(mask) & (__typeof__(mask))(no))))

/* Lane by lane, so that a masked lane never touches memory. */
#define yoke_load_lanes(type, address, mask)                                                       \
    ({                                                                                             \
        type yoke_r = {0};                                                                         \
        YOKE_EACH_LANE (yoke_r) {                                                                  \
            if ((mask)[lane])                                                                      \
                yoke_r[lane] = (address)[lane];                                                    \
        }                                                                                          \
        yoke_r;                                                                                    \
    })
#define yoke_store_lanes(address, mask, value)                                                     \
    YOKE_EACH_LANE (value) {                                                                       \
        if ((mask)[lane])                                                                          \
            (address)[lane] = (value)[lane];                                                       \
    }

#define YOKE_UNARY(instruction, out, in, v)                                                        \
    ({                                                                                             \
        __typeof__((v) + (v)) yoke_r;                                                              \
        __asm__(instruction : out(yoke_r) : in(v));                                                \
        yoke_r;                                                                                    \
    })

#if defined(YOKE_AVX2) || defined(YOKE_AVX512)
/* Once one call has `written` more than a thread's part of any cache, its stores go straight to
 * memory. Those are not ordered with others, so the call ends with a fence. */
enum { YOKE_STREAM_BYTES = 16 << 20 };
#define yoke_stream(type, address, value, written)                                                 \
    do {                                                                                           \
        if ((written) > YOKE_STREAM_BYTES && (u64)(address) % sizeof(type) == 0)                   \
            __asm__ volatile("vmovntps %1, %0" : "=m"(*(type##u *)(address)) : "v"(value));        \
        else                                                                                       \
            *(type##u *)(address) = (value);                                                       \
    } while (0)
#define yoke_end_streams(written)                                                                  \
    if ((written) > YOKE_STREAM_BYTES)                                                             \
    __builtin_ia32_sfence()

/* From floats to a whole register of doubles, which gcc would convert in halves. */
#define yoke_widen(type, v)                                                                        \
    ({                                                                                             \
        type yoke_w;                                                                               \
        __asm__("vcvtps2pd %1, %0" : "=v"(yoke_w) : "v"(v));                                       \
        yoke_w;                                                                                    \
    })
#endif

#if defined(YOKE_SSE2)

#define yoke_any(mask) (__builtin_ia32_pmovmskb128((char __attribute__((vector_size(16))))(mask)))
#define yoke_sqrt_f32(v) YOKE_UNARY("sqrtps %1, %0", "=x", "x", v)
#define yoke_sqrt_f64(v) YOKE_UNARY("sqrtpd %1, %0", "=x", "x", v)

#elif defined(YOKE_AVX2)

typedef f32 yoke_ps __attribute__((vector_size(32)));
typedef f64 yoke_pd __attribute__((vector_size(32)));

#define yoke_any(mask) (__builtin_ia32_movmskps256((yoke_ps)(mask)))
#define yoke_sqrt_f32(v) YOKE_UNARY("vsqrtps %1, %0", "=x", "x", v)
#define yoke_sqrt_f64(v) YOKE_UNARY("vsqrtpd %1, %0", "=x", "x", v)
#define yoke_round_f32(v, mode) YOKE_UNARY("vroundps $" #mode ", %1, %0", "=x", "x", v)
#define yoke_round_f64(v, mode) YOKE_UNARY("vroundpd $" #mode ", %1, %0", "=x", "x", v)
#define yoke_blend(mask, yes, no)                                                                  \
    ({                                                                                             \
        __typeof__((yes) + (no)) yoke_b;                                                           \
        __asm__("vblendvps %3, %2, %1, %0" : "=x"(yoke_b) : "x"(no), "x"(yes), "x"(mask));         \
        yoke_b;                                                                                    \
    })
/* Both halves of an 8-byte mask lane agree, so the 4-byte instructions serve either width. */
#define yoke_load_masked(type, address, mask)                                                      \
    ({                                                                                             \
        type yoke_r;                                                                               \
        __asm__ volatile("vpmaskmovd %1, %2, %0"                                                   \
                         : "=x"(yoke_r)                                                            \
                         : "m"(*(const type##u *)(address)), "x"(mask));                           \
        yoke_r;                                                                                    \
    })
#define yoke_store_masked(type, address, mask, value)                                              \
    __asm__ volatile("vpmaskmovd %2, %1, %0" : "+m"(*(type##u *)(address)) : "x"(mask), "x"(value))

#elif defined(YOKE_AVX512)

#define yoke_bits(mask)                                                                            \
    ({                                                                                             \
        u16 yoke_k;                                                                                \
        __asm__("vptestmd %1, %1, %0" : "=k"(yoke_k) : "v"(mask));                                 \
        yoke_k;                                                                                    \
    })
#define yoke_any(mask) (yoke_bits(mask) != 0)
#define yoke_sqrt_f32(v) YOKE_UNARY("vsqrtps %1, %0", "=v", "v", v)
#define yoke_sqrt_f64(v) YOKE_UNARY("vsqrtpd %1, %0", "=v", "v", v)
#define yoke_round_f32(v, mode) YOKE_UNARY("vrndscaleps $" #mode ", %1, %0", "=v", "v", v)
#define yoke_round_f64(v, mode) YOKE_UNARY("vrndscalepd $" #mode ", %1, %0", "=v", "v", v)
#define yoke_load_masked(type, address, mask)                                                      \
    ({                                                                                             \
        type yoke_r;                                                                               \
        __asm__ volatile("vmovdqu32 %1, %0%{%2%}%{z%}"                                             \
                         : "=v"(yoke_r)                                                            \
                         : "m"(*(const type##u *)(address)), "Yk"(yoke_bits(mask)));               \
        yoke_r;                                                                                    \
    })
#define yoke_store_masked(type, address, mask, value)                                              \
    __asm__ volatile("vmovdqu32 %2, %0%{%1%}"                                                      \
                     : "+m"(*(type##u *)(address))                                                 \
                     : "Yk"(yoke_bits(mask)), "v"(value))

#elif defined(YOKE_NEON)

#define yoke_any(mask)                                                                             \
    (((u32 __attribute__((vector_size(16))))YOKE_UNARY("umaxv %s0, %1.4s", "=w", "w", mask))[0])
#define yoke_sqrt_f32(v) YOKE_UNARY("fsqrt %0.4s, %1.4s", "=w", "w", v)
#define yoke_sqrt_f64(v) YOKE_UNARY("fsqrt %0.2d, %1.2d", "=w", "w", v)

#else

#define yoke_any(mask)                                                                             \
    ({                                                                                             \
        __typeof__((mask) | (mask)) yoke_m = (mask);                                               \
        i64 yoke_all = 0;                                                                          \
        YOKE_EACH_LANE (yoke_m) {                                                                  \
            yoke_all |= yoke_m[lane];                                                              \
        }                                                                                          \
        yoke_all != 0;                                                                             \
    })

#endif

#endif
