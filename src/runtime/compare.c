#include "runtime/compare.h"

#include "base/common.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <yoke/loop.h>

/* A few ulp from each call, after the loop's own arithmetic has had them. */
enum { TOLERATED_ULP = 4096 };

static double real_at(const void *number, int bytes)
{
    union yoke_value value = {0};
    memcpy(&value, number, (size_t)bytes);
    return bytes == sizeof(float) ? value.f32 : value.f64;
}

double magnitude_at(const void *number, struct number_kind kind)
{
    double value = kind.is_real ? real_at(number, kind.bytes) : 0;
    return isfinite(value) ? MAX(value, -value) : 0;
}

bool numbers_agree(const void *a, const void *b, struct number_kind kind, unsigned flags,
                   double scale)
{
    if (memcmp(a, b, (size_t)kind.bytes) == 0)
        return true;
    if (!kind.is_real)
        return false;
    double x = real_at(a, kind.bytes), y = real_at(b, kind.bytes);
    if (isnan(x) || isnan(y))
        return isnan(x) && isnan(y);
    double ulp = scale * (kind.bytes == sizeof(float) ? FLT_EPSILON : DBL_EPSILON);
    return (flags & YOKE_LOOP_INEXACT) ? MAX(x - y, y - x) <= TOLERATED_ULP * ulp
                                       : (flags & YOKE_LOOP_EITHER_ZERO) && x == y;
}

void print_number(char *text, size_t capacity, const void *number, struct number_kind kind)
{
    uint64_t bits = 0;
    int spare = 64 - 8 * kind.bytes;
    memcpy(&bits, number, (size_t)kind.bytes);
    if (kind.is_real)
        snprintf(text, capacity, "%.*g",
                 kind.bytes == sizeof(float) ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG,
                 real_at(number, kind.bytes));
    else
        snprintf(text, capacity, "%ld", (int64_t)(bits << spare) >> spare);
}
