/* The vector operations of generated CPU kernels.
 *
 * A mask is an integer vector, a full register wide, whose lanes are 0 or -1; under AVX-512 it is
 * an integer with a bit for each lane. The operations that GCC's vector extensions lack are inline
 * assembly or builtins, which spares each kernel the half second that <immintrin.h> takes to parse.
 * The file that includes this one first defines YOKE_SSE2, YOKE_AVX2, YOKE_AVX512, YOKE_NEON or
 * none of them. */
#ifndef YOKE_LANES_H
#define YOKE_LANES_H

#include <yoke/kernel.h>

/* Declares, for example, f64x4, and f64x4u for unaligned memory. */
#define YOKE_VECTOR(type, lanes)                                                                   \
    typedef type type##x##lanes __attribute__((vector_size(sizeof(type) * (lanes))));              \
    typedef type type##x##lanes##u                                                                 \
        __attribute__((vector_size(sizeof(type) * (lanes)), aligned(1), may_alias))

/* The nearest number from 0 to `most`. */
static inline int yoke_within(i64 number, int most)
{
    return number < 0 ? 0 : number > most ? most : (int)number;
}

#define YOKE_EACH_LANE(v) for (unsigned lane = 0; lane < sizeof(v) / sizeof((v)[0]); lane++)

/* Through memory, since loads cost less than taking lanes out of a register. */
#define yoke_in_order(sum, operator, terms)                                                        \
    do {                                                                                           \
        __typeof__(terms) yoke_t = (terms);                                                        \
        __asm__("" : "+m"(yoke_t));                                                                \
        _Pragma("GCC unroll 16") YOKE_EACH_LANE (yoke_t) sum operator yoke_t[lane];                \
    } while (0)

/* `mask` has the lane width of `yes` and `no`. */
#define yoke_blend_bits(mask, yes, no)                                                             \
    ((__typeof__(yes))(((mask) & (__typeof__(mask))(yes)) | (~(mask) & (__typeof__(mask))(no))))

/* Whether reading all these bytes is as safe as reading one. AddressSanitizer would report the
 * others, and so would Arm's memory tags. */
#ifndef __has_feature
#define __has_feature(name) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer) || !defined(__x86_64__)
#define yoke_in_one_page(address, bytes) 0
#else
#define yoke_in_one_page(address, bytes) ((u64)(address) % 4096 <= 4096 - (bytes))
#endif

/* An idle lane never touches a page that no active one does, and gets any value. */
#define yoke_load_lanes(type, address, mask)                                                       \
    ({                                                                                             \
        type yoke_r = {0};                                                                         \
        if (__builtin_expect(yoke_in_one_page(address, sizeof yoke_r) && yoke_any(mask), 1))       \
            yoke_r = *(type##u *)(address);                                                        \
        else                                                                                       \
            YOKE_EACH_LANE (yoke_r) {                                                              \
                if ((mask)[lane])                                                                  \
                    yoke_r[lane] = (address)[lane];                                                \
            }                                                                                      \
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

/* Assembly takes a vector of under 16 bytes as the real of its size, which is its `carrier`. */
#define yoke_carried(type, carrier, value)                                                         \
    (((union {                                                                                     \
         type vector;                                                                              \
         carrier real;                                                                             \
     }){.vector = (value)})                                                                        \
         .real)
#define yoke_uncarried(type, carrier, value)                                                       \
    (((union {                                                                                     \
         type vector;                                                                              \
         carrier real;                                                                             \
     }){.real = (value)})                                                                          \
         .vector)

/* Between lanes of two widths, which gcc would convert in halves or one at a time. */
#ifdef __clang__
#define yoke_convert(instruction, to, to_carrier, from, from_carrier, v)                           \
    __builtin_convertvector(v, to)
#else
#define yoke_convert(instruction, to, to_carrier, from, from_carrier, v)                           \
    ({                                                                                             \
        to_carrier yoke_w;                                                                         \
        __asm__(#instruction " %1, %0" : "=v"(yoke_w) : "v"(yoke_carried(from, from_carrier, v))); \
        yoke_uncarried(to, to_carrier, yoke_w);                                                    \
    })
#endif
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
/* The low halves of four 8-byte lanes, for which gcc would take five shuffles. */
#define yoke_low_halves(type, v)                                                                   \
    ({                                                                                             \
        type yoke_h;                                                                               \
        __asm__("vextractf128 $1, %1, %0; vshufps $0x88, %0, %x1, %0" : "=&x"(yoke_h) : "x"(v));   \
        yoke_h;                                                                                    \
    })
/* Both halves of an 8-byte mask lane agree, so the 4-byte instructions serve either width. */
#define yoke_load_masked(type, carrier, lane_bits, address, mask)                                  \
    ({                                                                                             \
        type yoke_r;                                                                               \
        __asm__ volatile("vpmaskmovd %1, %2, %0"                                                   \
                         : "=x"(yoke_r)                                                            \
                         : "m"(*(const type##u *)(address)), "x"(mask));                           \
        yoke_r;                                                                                    \
    })
#define yoke_store_masked(type, carrier, lane_bits, address, mask, value)                          \
    __asm__ volatile("vpmaskmovd %2, %1, %0" : "+m"(*(type##u *)(address)) : "x"(mask), "x"(value))

#elif defined(YOKE_AVX512)

#define yoke_any(mask) ((mask) != 0)

/* The builtins' names end in the kind of lane and the vector's bits, and they take these types. */
#define YOKE_OPERAND(kind, type, bits)                                                             \
    typedef type yoke_##kind##bits __attribute__((vector_size((bits) / 8)))
YOKE_OPERAND(d, int, 256);
YOKE_OPERAND(d, int, 512);
YOKE_OPERAND(q, long long, 512);
YOKE_OPERAND(ps, float, 256);
YOKE_OPERAND(ps, float, 512);
YOKE_OPERAND(pd, double, 512);

enum { YOKE_EQUAL = 0, YOKE_LESS = 1, YOKE_LESS_EQUAL = 2, YOKE_NOT_EQUAL = 4 };
enum { YOKE_USUAL_ROUNDING = 4 };

/* `how` is cmp, or ucmp if unsigned. A whole register of reals takes a rounding as well. */
#define yoke_compare(how, kind, bits, a, b, ...)                                                   \
    __builtin_ia32_##how##kind##bits##_mask((yoke_##kind##bits)(a), (yoke_##kind##bits)(b),        \
                                            __VA_ARGS__)
#ifdef __clang__
#define yoke_select(kind, bits, mask, yes, no)                                                     \
    ((__typeof__(yes))__builtin_ia32_select##kind##_##bits(mask, (yoke_##kind##bits)(yes),         \
                                                           (yoke_##kind##bits)(no)))
#else
#define yoke_select(kind, bits, mask, yes, no)                                                     \
    ((__typeof__(yes))__builtin_ia32_blendm##kind##_##bits##_mask((yoke_##kind##bits)(no),         \
                                                                  (yoke_##kind##bits)(yes), mask))
#endif
#define yoke_sqrt_f32(v) YOKE_UNARY("vsqrtps %1, %0", "=v", "v", v)
#define yoke_sqrt_f64(v) YOKE_UNARY("vsqrtpd %1, %0", "=v", "v", v)
#define yoke_round_f32(v, mode) YOKE_UNARY("vrndscaleps $" #mode ", %1, %0", "=v", "v", v)
#define yoke_round_f64(v, mode) YOKE_UNARY("vrndscalepd $" #mode ", %1, %0", "=v", "v", v)
#define yoke_load_masked(type, carrier, lane_bits, address, mask)                                  \
    ({                                                                                             \
        carrier yoke_r;                                                                            \
        __asm__ volatile("vmovdqu" #lane_bits " %1, %0%{%2%}%{z%}"                                 \
                         : "=v"(yoke_r)                                                            \
                         : "m"(*(const type##u *)(address)), "Yk"(YOKE_GUARD(lane_bits, mask)));   \
        yoke_uncarried(type, carrier, yoke_r);                                                     \
    })
#define yoke_store_masked(type, carrier, lane_bits, address, mask, value)                          \
    __asm__ volatile("vmovdqu" #lane_bits " %2, %0%{%1%}"                                          \
                     : "+m"(*(type##u *)(address))                                                 \
                     : "Yk"(YOKE_GUARD(lane_bits, mask)), "v"(yoke_carried(type, carrier, value)))

/* Eight bytes move as half of sixteen, so the mask's other half must be clear. */
#define YOKE_GUARD(lane_bits, mask) __builtin_choose_expr((lane_bits) == 8, (u16)(mask), mask)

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
