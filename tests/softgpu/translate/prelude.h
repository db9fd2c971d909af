/* The functions that translated instructions use. In each module its text follows abi.h's. */
#ifndef SOFTGPU_MACHINE_ABI_H
#include "machine/abi.h"
#endif

#define INLINE static inline __attribute__((always_inline, unused))
#define HELPER static __attribute__((unused))

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef unsigned __int128 u128;
typedef int8_t s8;
typedef int16_t s16;
typedef int32_t s32;
typedef int64_t s64;
typedef __int128 s128;
typedef float f32;
typedef double f64;

union word32 {
    u32 bits;
    f32 value;
};

union word64 {
    u64 bits;
    f64 value;
};

#define f32_of(x) ((union word32){.bits = (x)}.value)
#define f64_of(x) ((union word64){.bits = (x)}.value)
#define bits_of_f32(x) ((union word32){.value = (x)}.bits)
#define bits_of_f64(x) ((union word64){.value = (x)}.bits)

/* An allowed access to device memory, which is nearly every access, needs no call. */
INLINE char *locate(struct thread *t, enum space space, u64 address, u32 bytes, int access,
                    int line)
{
    const struct block *block = t->block;
    const struct region *region = &block->regions[(address >> REGION_SHIFT) % REGION_COUNT];
    u64 offset = address - region->address;
    if (__builtin_expect(offset + bytes <= region->bytes && offset % bytes == 0 &&
                             region->owner[access & ACCESS_WRITE] & block->reach,
                         true))
        return region->host + offset;
    return block->services.locate(t, space, address, bytes, access, line);
}

HELPER void copy_to_local(struct thread *t, u32 address, const char *from, u32 bytes, int line)
{
    for (u32 i = 0; i < bytes; i++)
        *t->block->services.locate(t, SPACE_LOCAL, address + i, 1, ACCESS_WRITE, line) = from[i];
}

HELPER void print(struct thread *t, int line, char *result, const char *format, const char *list)
{
    u64 addresses[2];
    __builtin_memcpy(&addresses[0], format, sizeof(u64));
    __builtin_memcpy(&addresses[1], list, sizeof(u64));
    s32 count = t->block->services.print(t, addresses[0], addresses[1], line);
    __builtin_memcpy(result, &count, sizeof count);
}

/* PTX leaves a float NaN's bits open. NVIDIA's cards give these, and x86 gives others. */
INLINE f32 canonical(f32 value)
{
    return __builtin_expect(__builtin_isnan(value), false) ? f32_of(0x7fffffff) : value;
}

HELPER f32 flush_f32(f32 value)
{
    return __builtin_fabsf(value) < 0x1p-126F ? value * 0 : value;
}

HELPER f64 flush_f64(f64 value)
{
    return __builtin_fabs(value) < 0x1p-1022 ? value * 0 : value;
}

HELPER f32 add_atomically(f32 a, f32 b, bool keeps_subnormals)
{
    return canonical(keeps_subnormals ? a + b : flush_f32(flush_f32(a) + flush_f32(b)));
}

HELPER f64 saturate(f64 value)
{
    return value > 1 ? 1 : value > 0 ? value : 0;
}

/* The rough double approximations read and write only the upper 32 bits. */
HELPER f64 upper_half(f64 value)
{
    return f64_of(__builtin_isnan(value) ? 0x7fffffff00000000U : bits_of_f64(value) >> 32 << 32);
}

HELPER f64 least(f64 a, f64 b)
{
    return __builtin_isnan(b) || a < b || (a == b && __builtin_signbit(a)) ? a : b;
}

HELPER f64 greatest(f64 a, f64 b)
{
    return __builtin_isnan(b) || a > b || (a == b && !__builtin_signbit(a)) ? a : b;
}

INLINE s128 clamp(s128 value, s128 low, s128 high)
{
    return value < low ? low : value > high ? high : value;
}

HELPER u64 clamp_whole(f64 value, s64 low, u64 high)
{
    if (value <= (f64)low)
        return low;
    if (value >= (f64)high)
        return high;
    return value < 0 ? (u64)(s64)value : (u64)value;
}

HELPER u64 add_carry(struct thread *t, int bits, u64 a, u64 b, bool carry, bool keeps)
{
    u128 sum = (u128)a + b + carry;
    if (keeps)
        t->carry = sum >> bits;
    return sum;
}

HELPER u64 subtract_borrow(struct thread *t, u64 a, u64 b, bool borrow, bool keeps)
{
    if (keeps)
        t->carry = a < (u128)b + borrow;
    return a - b - borrow;
}

INLINE int highest_bit(u64 value)
{
    return value ? 63 - __builtin_clzll(value) : -1;
}

HELPER u64 reverse_bits(u64 value)
{
    u64 reversed = 0;
    for (int i = 0; i < 64; i++)
        reversed |= (value >> i & 1) << (63 - i);
    return reversed;
}

INLINE u64 low_bits(u8 length)
{
    return length < 64 ? ((u64)1 << length) - 1 : UINT64_MAX;
}

INLINE u64 unsigned_field(u64 value, u8 start, u8 length)
{
    return start < 64 ? value >> start & low_bits(length) : 0;
}

INLINE s64 signed_field(s64 value, u8 start, u8 length)
{
    int spare = length < 64 ? 64 - length : 0;
    return length ? (s64)((u64)(value >> (start < 64 ? start : 63)) << spare) >> spare : 0;
}

INLINE u64 insert_field(u64 field, u64 into, u8 start, u8 length)
{
    if (start >= 64)
        return into;
    u64 mask = low_bits(length) << start;
    return (into & ~mask) | (field << start & mask);
}

/* Each nibble picks one of eight bytes, or with its top bit set, that byte's sign. */
/* Of the `bits`-wide parts of `a`, and as many bytes of `b`. */
HELPER u32 dot_product(u32 a, int bits, int a_is_signed, u32 b, int b_is_signed)
{
    u32 sum = 0;
    for (int i = 0; i < 32 / bits; i++, a >>= bits, b >>= 8) {
        u32 top = a << (32 - bits);
        sum += (a_is_signed ? (u32)((s32)top >> (32 - bits)) : top >> (32 - bits)) *
               (b_is_signed ? (u32)(s8)b : (u8)b);
    }
    return sum;
}

HELPER u32 permute_bytes(u32 low, u32 high, u32 picks)
{
    u32 result = 0;
    for (int i = 0; i < 4; i++, picks >>= 4) {
        u8 byte = ((u64)high << 32 | low) >> 8 * (picks & 7);
        result |= (u32)(picks & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
    }
    return result;
}

HELPER u32 look_up_bits(u32 a, u32 b, u32 c, u32 table)
{
    u32 result = 0;
    for (int row = 0; row < 8; row++)
        if (table >> row & 1)
            result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}

INLINE int lane_of(const struct thread *t)
{
    return t->index % WARP_SIZE;
}

/* `mode` is the first letter of up, down, bfly or idx. `bounds` holds the last lane (for up, the
 * first) in its low byte, and in the next the bits of a lane that number its segment. */
HELPER int shuffle_lane(const struct thread *t, char mode, u32 operand, u32 bounds)
{
    int lane = lane_of(t), step = operand % WARP_SIZE, segment = (bounds >> 8) % WARP_SIZE;
    int limit = (lane & segment) | (bounds % WARP_SIZE & ~segment);
    if (mode == 'u')
        return lane - step >= limit ? lane - step : -1;
    int source = mode == 'd'   ? lane + step
                 : mode == 'b' ? lane ^ step
                               : (lane & segment) | (step & ~segment);
    return source <= limit ? source : -1;
}
