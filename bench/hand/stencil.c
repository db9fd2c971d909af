/* Aligned stores that bypass the cache. */
#include "vectors.h"

#include <stdint.h>

static inline double one(const double *at, int n)
{
    return 0.25 * (at[-n] + at[n] + at[-1] + at[1]);
}

void smooth(int n, const double *from, double *to)
{
#pragma omp parallel for
    for (int i = 1; i < n - 1; i++) {
        const double *in = from + (size_t)i * n;
        double *out = to + (size_t)i * n;
        int j = 1;
        for (; j < n - 1 && (uintptr_t)(out + j) % sizeof(doubles); j++)
            out[j] = one(in + j, n);
        for (; j + DOUBLES < n; j += DOUBLES) {
            doubles sum = WIDEST(loadu_pd)(in + j - n) + WIDEST(loadu_pd)(in + j + n) +
                          WIDEST(loadu_pd)(in + j - 1) + WIDEST(loadu_pd)(in + j + 1);
            WIDEST(stream_pd)(out + j, 0.25 * sum);
        }
        for (; j < n - 1; j++)
            out[j] = one(in + j, n);
        _mm_sfence();
    }
}
