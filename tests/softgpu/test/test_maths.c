/* libdevice's maths against the host's libm, which works in long double for the inexact ones. */
#include "test/harness.h"

#include <float.h>
#include <math.h>

enum { SAMPLES = 4096, EXACT = -1 };

/* The bounds are those of the CUDA programming guide, in ulps from the correctly rounded result. */
struct function {
    const char *name;
    int arity, float_ulps, double_ulps;
    void (*as_float)(void), (*as_double)(void), (*as_long_double)(void);
};

#define ANY(function) (void (*)(void))(function)
#define FUNCTION(name, arity, ...)                                                                 \
    {#name, arity, __VA_ARGS__, ANY(name##f), ANY(name), ANY(name##l)}
#define EXACTLY(name, arity) FUNCTION(name, arity, EXACT, EXACT)

static const struct function FUNCTIONS[] = {
    EXACTLY(sqrt, 1),           EXACTLY(fabs, 1),         EXACTLY(floor, 1),
    EXACTLY(ceil, 1),           EXACTLY(trunc, 1),        EXACTLY(rint, 1),
    EXACTLY(round, 1),          EXACTLY(copysign, 2),     EXACTLY(fmin, 2),
    EXACTLY(fmax, 2),           EXACTLY(fdim, 2),         EXACTLY(fmod, 2),
    EXACTLY(remainder, 2),      EXACTLY(fma, 3),          FUNCTION(exp, 1, 2, 1),
    FUNCTION(log, 1, 1, 1),     FUNCTION(sin, 1, 2, 2),   FUNCTION(cos, 1, 2, 2),
    FUNCTION(pow, 2, 4, 2),     FUNCTION(exp2, 1, 2, 1),  FUNCTION(expm1, 1, 1, 1),
    FUNCTION(log2, 1, 1, 1),    FUNCTION(log10, 1, 2, 1), FUNCTION(log1p, 1, 1, 1),
    FUNCTION(tan, 1, 4, 2),     FUNCTION(asin, 1, 2, 2),  FUNCTION(acos, 1, 2, 2),
    FUNCTION(atan, 1, 2, 2),    FUNCTION(atan2, 2, 3, 2), FUNCTION(sinh, 1, 3, 2),
    FUNCTION(cosh, 1, 2, 1),    FUNCTION(tanh, 1, 2, 1),  FUNCTION(asinh, 1, 3, 3),
    FUNCTION(acosh, 1, 4, 3),   FUNCTION(atanh, 1, 3, 2), FUNCTION(cbrt, 1, 1, 1),
    FUNCTION(hypot, 2, 3, 2),   FUNCTION(erf, 1, 2, 2),   FUNCTION(erfc, 1, 4, 5),
    FUNCTION(tgamma, 1, 5, 10),
};

#define APPLY(type, pointer, arity, x)                                                             \
    ((arity) == 1   ? ((type(*)(type))(pointer))((x)[0])                                           \
     : (arity) == 2 ? ((type(*)(type, type))(pointer))((x)[0], (x)[1])                             \
                    : ((type(*)(type, type, type))(pointer))((x)[0], (x)[1], (x)[2]))

/* Floats travel as doubles, which hold them exactly. */
struct sample {
    double inputs[3], result;
};

static double expected(const struct function *function, bool single, const double *x)
{
    if (function->float_ulps == EXACT)
        return single ? APPLY(float, function->as_float, function->arity, x)
                      : APPLY(double, function->as_double, function->arity, x);
    long double precise = APPLY(long double, function->as_long_double, function->arity, x);
    return single ? (float)precise : (double)precise;
}

/* Special values, then ever wider ranges up to the whole of the type's. */
static double random_input(uint64_t *seed, bool single)
{
    static const double SPECIAL[] = {
        0,    1,      0.5, 2, 2.5, 3, INFINITY, NAN, FLT_MAX, FLT_TRUE_MIN, DBL_MAX, DBL_TRUE_MIN,
        M_PI, M_PI_2, 1e22};
    const int spans[] = {0, 1, 4, 10, 40, single ? 150 : 1075};
    int span = spans[next_random(seed) % COUNT(spans)];
    double value = span ? ldexp(1 + (double)(next_random(seed) >> 12) * 0x1p-52,
                                (int)(next_random(seed) % (2 * (uint64_t)span)) - span)
                        : SPECIAL[next_random(seed) % COUNT(SPECIAL)];
    value = next_random(seed) % 2 ? value : -value;
    return single ? (float)value : value;
}

/* Neighbouring values have neighbouring ranks. */
static int64_t rank(double value, bool single)
{
    union {
        float value;
        int32_t bits;
    } narrow = {fabsf((float)value)};
    union {
        double value;
        int64_t bits;
    } wide = {fabs(value)};
    int64_t size = single ? narrow.bits : wide.bits;
    return signbit(value) ? -size : size;
}

static bool agrees(const struct function *function, bool single, double got, double wanted)
{
    if (isnan(got) || isnan(wanted))
        return isnan(got) && isnan(wanted);
    int ulps = single ? function->float_ulps : function->double_ulps;
    /* C lets fmin and fmax give either of two zeros. */
    if (ulps == EXACT)
        return got == wanted &&
               (!signbit(got) == !signbit(wanted) || is_one_of(function->name, "fmin fmax"));
    return rank(got, single) <= rank(wanted, single) + ulps &&
           rank(got, single) >= rank(wanted, single) - ulps;
}

static CUmodule module_of_every_function(const char *type, const char *suffix)
{
    static const char *const ARGUMENTS[] = {"", "a", "a, b", "a, b, c"};
    const char *source = "";
    for (int i = 0; i < COUNT(FUNCTIONS); i++)
        source = arena_format(&scratch,
                              "%s extern \"C\" __global__ void of_%s(double *x) {"
                              "x += 4 * (blockIdx.x * blockDim.x + threadIdx.x);"
                              "%s a = x[0], b = x[1], c = x[2]; x[3] = %s%s(%s); }",
                              source, FUNCTIONS[i].name, type, FUNCTIONS[i].name, suffix,
                              ARGUMENTS[FUNCTIONS[i].arity]);
    return load_module(compile_cuda(source));
}

static int count_errors(const struct function *function, bool single, const struct sample *samples)
{
    int errors = 0;
    for (const struct sample *sample = samples; sample < samples + SAMPLES; sample++) {
        const double *x = sample->inputs, wanted = expected(function, single, x);
        if (!agrees(function, single, sample->result, wanted) && errors++ < 3)
            print_error("%s(%a, %a, %a) is %a, not %a\n", function->name, x[0], x[1], x[2],
                        sample->result, wanted);
    }
    return errors;
}

static void check_every_function(bool single)
{
    static struct sample samples[SAMPLES];
    CUmodule module = module_of_every_function(single ? "float" : "double", single ? "f" : "");
    uint64_t seed = 1;
    int errors = 0;
    for (int i = 0; i < COUNT(FUNCTIONS); i++) {
        for (int j = 0; j < 3 * SAMPLES; j++)
            samples[j / 3].inputs[j % 3] = random_input(&seed, single);
        CUdeviceptr data = upload(samples, sizeof samples);
        const char *name = arena_format(&scratch, "of_%s", FUNCTIONS[i].name);
        OK(run(kernel_of(module, name), SAMPLES / 128, 128, data, 0));
        errors += count_errors(&FUNCTIONS[i], single, download(data, sizeof samples));
    }
    assert_int_equal(errors, 0);
}

static void float_functions_keep_their_bounds(void **state)
{
    (void)state;
    check_every_function(true);
}

static void double_functions_keep_their_bounds(void **state)
{
    (void)state;
    check_every_function(false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_GPU(float_functions_keep_their_bounds),
        ON_GPU(double_functions_keep_their_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
