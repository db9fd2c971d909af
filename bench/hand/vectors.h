/* The widest vectors of x86, for the kernels written by hand. Each keeps the order of its sums, so
 * that without fused multiply-add it gives the program's own result. */
#ifndef VECTORS_H
#define VECTORS_H

#include <immintrin.h>

#if defined(__AVX512F__)
#define WIDEST(name) _mm512_##name
typedef __m512 floats;
typedef __m512d doubles;
#elif defined(__AVX__)
#define WIDEST(name) _mm256_##name
typedef __m256 floats;
typedef __m256d doubles;
#else
#define WIDEST(name) _mm_##name
typedef __m128 floats;
typedef __m128d doubles;
#endif

enum { FLOATS = sizeof(floats) / sizeof(float), DOUBLES = sizeof(doubles) / sizeof(double) };

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define UNROLLED(i, count) _Pragma("GCC unroll 16") for (int i = 0; i < (count); i++)

static inline int least(int a, int b)
{
    return a < b ? a : b;
}

#endif
