#include "compiler/ir/math.h"

#include "base/common.h"

static const struct math_function FUNCTIONS[] = {
    {"sqrt", 1, true, 0, 0},      {"fabs", 1, true, 0, 0},     {"floor", 1, true, 0, 9},
    {"ceil", 1, true, 0, 10},     {"trunc", 1, true, 0, 11},   {"rint", 1, true, 0, 8},
    {"round", 1, true, 0, 0},     {"copysign", 2, true, 0, 0}, {"fmin", 2, true, 0, 0},
    {"fmax", 2, true, 0, 0},      {"fdim", 2, true, 0, 0},     {"fmod", 2, true, 0, 0},
    {"remainder", 2, true, 0, 0}, {"fma", 3, true, 0, 0},      {"exp", 1, false, 22, 0},
    {"log", 1, false, 22, 0},     {"sin", 1, false, 22, 0},    {"cos", 1, false, 22, 0},
    {"pow", 2, false, 22, 0},     {"exp2", 1, false, 35, 0},   {"expm1", 1, false, 35, 0},
    {"log2", 1, false, 35, 0},    {"log10", 1, false, 35, 0},  {"log1p", 1, false, 35, 0},
    {"tan", 1, false, 35, 0},     {"asin", 1, false, 35, 0},   {"acos", 1, false, 35, 0},
    {"atan", 1, false, 35, 0},    {"atan2", 2, false, 35, 0},  {"sinh", 1, false, 35, 0},
    {"cosh", 1, false, 35, 0},    {"tanh", 1, false, 35, 0},   {"asinh", 1, false, 35, 0},
    {"acosh", 1, false, 35, 0},   {"atanh", 1, false, 35, 0},  {"cbrt", 1, false, 35, 0},
    {"hypot", 2, false, 35, 0},   {"erf", 1, false, 35, 0},    {"erfc", 1, false, 35, 0},
    {"tgamma", 1, false, 0, 0},
};

const struct math_function *math_find(const char *name)
{
    /* Kernels run only when rounding is to nearest, and raise no exceptions that anyone sees. */
    if (same_text(name, "nearbyint"))
        name = "rint";
    for (int i = 0; i < COUNT(FUNCTIONS); i++)
        if (same_text(name, FUNCTIONS[i].name))
            return &FUNCTIONS[i];
    return NULL;
}
