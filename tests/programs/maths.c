/* libm: the same bits where IEEE 754 fixes them, and a few ulp elsewhere. */
#include "check.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

enum { N = 515, INEXACT = 26 };

/* OpenCL allows 16 ulp for pow, erf and tgamma, which is the most that any device may take. */
enum { MOST_ULP = 16 };

static double inputs[N], twice[INEXACT][N];
static float single[INEXACT][N];

#define EXACT_CALLS(out, f)                                                                        \
    (out)[0][i] = sqrt##f(fabs##f(x)), (out)[1][i] = floor##f(x), (out)[2][i] = ceil##f(x),        \
    (out)[3][i] = trunc##f(x), (out)[4][i] = rint##f(x), (out)[5][i] = round##f(x),                \
    (out)[6][i] = copysign##f(y, x), (out)[7][i] = fmin##f(x, y), (out)[8][i] = fmax##f(x, y),     \
    (out)[9][i] = fdim##f(x, y), (out)[10][i] = fmod##f(x, y), (out)[11][i] = remainder##f(x, y),  \
    (out)[12][i] = fma##f(x, y, x), (out)[13][i] = x * y + x / y

#define INEXACT_CALLS(out, f)                                                                      \
    (out)[0][i] = exp##f(x), (out)[1][i] = log##f(y), (out)[2][i] = sin##f(x),                     \
    (out)[3][i] = cos##f(x), (out)[4][i] = pow##f(y, x), (out)[5][i] = exp2##f(x),                 \
    (out)[6][i] = expm1##f(x), (out)[7][i] = log2##f(y), (out)[8][i] = log10##f(y),                \
    (out)[9][i] = log1p##f(y), (out)[10][i] = tan##f(x), (out)[11][i] = asin##f(x),                \
    (out)[12][i] = acos##f(x), (out)[13][i] = atan##f(x), (out)[14][i] = atan2##f(x, y),           \
    (out)[15][i] = sinh##f(x), (out)[16][i] = cosh##f(x), (out)[17][i] = tanh##f(x),               \
    (out)[18][i] = asinh##f(x), (out)[19][i] = acosh##f(y), (out)[20][i] = atanh##f(x),            \
    (out)[21][i] = cbrt##f(x), (out)[22][i] = hypot##f(x, y), (out)[23][i] = erf##f(x),            \
    (out)[24][i] = erfc##f(x), (out)[25][i] = tgamma##f(y)

static void exact_functions(void)
{
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < N; i++) {
        double x = inputs[i], y = 0.3 + i;
        EXACT_CALLS(twice, );
    }
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < N; i++) {
        float x = (float)inputs[i], y = 0.3F + (float)i;
        EXACT_CALLS(single, f);
    }
    SHOW(twice);
    SHOW(single);
}

/* The serial loop calls the C library itself. */
static void inexact_functions(void)
{
    static double reference[INEXACT][N];
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < N; i++) {
        double x = (float)(inputs[i] / 101), y = (float)(2.5 + x);
        INEXACT_CALLS(twice, );
    }
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < N; i++) {
        float x = (float)(inputs[i] / 101), y = (float)(2.5 + x);
        INEXACT_CALLS(single, f);
    }
    for (int i = 0; i < N; i++) {
        double x = (float)(inputs[i] / 101), y = (float)(2.5 + x);
        INEXACT_CALLS(reference, );
    }
    for (int function = 0; function < INEXACT; function++) {
        int wrong = 0;
        for (int i = 0; i < N; i++) {
            double right = reference[function][i], room = MOST_ULP * fabs(right) + FLT_MIN;
            wrong += !(fabs(twice[function][i] - right) <= room * DBL_EPSILON);
            wrong += !(fabs(single[function][i] - right) <= room * FLT_EPSILON);
        }
        printf("function %d: %d wrong\n", function, wrong);
    }
}

static void classes_and_denormals(void)
{
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < N; i++) {
        double x = inputs[i] / (i % 3);
        single[0][i] = (float)(isnan(x) + 2 * !isfinite(x) + 4 * (isinf(x) != 0));
        single[1][i] = (float)inputs[i] * 1e-30F * 1e-12F;
        twice[0][i] = inputs[i] * 1e-300 * 1e-15;
    }
    SHOW(twice);
    SHOW(single);
}

static void divide_by_three(void)
{
#pragma omp parallel for num_threads(1) /* anywhere, checked */
    for (int i = 0; i < N; i++)
        twice[0][i] = inputs[i] / 3;
    SHOW(twice);
}

int main(void)
{
    FILL(double, inputs, N);
    for (int i = 0; i < 9; i++)
        inputs[i] = 0.5 * (i - 3);
    exact_functions();
    classes_and_denormals();
    divide_by_three();
    fesetround(FE_UPWARD);
    divide_by_three();
    fesetround(FE_TONEAREST);
    inexact_functions();
    return 0;
}
