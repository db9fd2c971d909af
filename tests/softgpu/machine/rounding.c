/* IEEE arithmetic in the directed roundings, by the host's own unit.
 * The volatile values keep each operation between the two changes of mode. */
#include "machine/run.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold any 64-bit integer");

static const int MODES[] = {[ROUND_NEAREST] = FE_TONEAREST,
                            [ROUND_ZERO] = FE_TOWARDZERO,
                            [ROUND_DOWN] = FE_DOWNWARD,
                            [ROUND_UP] = FE_UPWARD};

static double operate(enum operation operation, double a, double b, double c)
{
    switch (operation) {
    case OPERATION_ADD:
        return a + b;
    case OPERATION_MULTIPLY:
        return a * b;
    case OPERATION_FMA:
        return fma(a, b, c);
    case OPERATION_DIVIDE:
        return a / b;
    default:
        return sqrt(a);
    }
}

/* Rounding twice in one direction, to double and then to float, is the same as rounding once. */
double rounding_compute(enum operation operation, enum rounding rounding, int bits, double a,
                        double b, double c)
{
    volatile double inputs[] = {a, b, c};
    fesetround(MODES[rounding]);
    volatile double result = operate(operation, inputs[0], inputs[1], inputs[2]);
    if (bits == 32)
        result = (float)result;
    fesetround(FE_TONEAREST);
    return result;
}

double rounding_narrow(long double exact, enum rounding rounding, int bits)
{
    volatile long double input = exact;
    fesetround(MODES[rounding]);
    volatile double result = bits == 32 ? (float)input : (double)input;
    fesetround(FE_TONEAREST);
    return result;
}
