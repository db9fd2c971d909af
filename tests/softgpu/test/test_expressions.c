/* Seeded random programs, compiled by NVRTC and by plain cc, must agree bit for bit.
 * They have no undefined behaviour: integers wrap as unsigned, and the rest is guarded. */
#include "base/files.h"
#include "base/process.h"
#include "test/harness.h"

#include <dlfcn.h>
#include <stdlib.h>

enum { INPUTS = 4, VALUES = 24, PROGRAMS = 40, THREADS = 256, ROW = INPUTS + VALUES };

static const char HEADER[] =
    "typedef signed char s8; typedef short s16; typedef int s32; typedef long s64;\n"
    "typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32;\n"
    "typedef unsigned long u64; typedef float f32; typedef double f64;\n"
    "#ifdef __CUDACC__\n"
    "#define HELPER __device__ inline\n"
    "#define PROGRAM(name) extern \"C\" __global__ void name(u64 *all)\n"
    "#define thread threadIdx.x\n"
    "#else\n"
    "#include <math.h>\n"
    "#define HELPER static\n"
    "#define PROGRAM(name) void name(u64 *all, int thread)\n"
    "#define __popcll __builtin_popcountll\n"
    "#define __clzll(x) ((x) ? __builtin_clzll(x) : 64)\n"
    "#endif\n"
    "HELPER u64 bits(f64 x) { union { f64 f; u64 u; } w = {x}; return x != x ? 1 : w.u; }\n"
    "HELPER f64 real(u64 x) { union { u64 u; f64 f; } w = {x}; return w.f; }\n";

static const char *const TYPES[] = {"s8",  "u8",  "s16", "u16", "s32",
                                    "u32", "s64", "u64", "f32", "f64"};

/* A, B and C are earlier values in the result's type T, and X is one in its own type. U is an
 * unsigned type for T's arithmetic, N is T's width, K is a constant, S is a shift within T, and
 * F is "f" for a float. */
static const char *const INTEGER_FORMS[] = {
    "(U)A + B",
    "(U)A - B",
    "(U)A * B",
    "(U)A * B + C",
    "-(U)A",
    "~A",
    "A & B",
    "A | B",
    "A ^ B",
    "(A & B) | (~A & C)",
    "B && B != (T)-1 ? A / B : C",
    "B && B != (T)-1 ? A % B : C",
    "A / K",
    "A % K",
    "(U)A * K",
    "(U)A << (B & (N - 1))",
    "A >> (B & (N - 1))",
    "(U)A << S",
    "A >> S",
    "A >> S & K",
    "(T)((U)A << S) >> S",
    "(U)A << 5 | (U)B >> (N - 5)",
    "(U)A << (B & (N - 1)) | (U)A >> (-(U)B & (N - 1))",
    "(A & ~0xff0) | ((U)B << 4 & 0xff0)",
    "(U)A >> 24 | (A >> 8 & 0xff00) | ((U)A << 8 & 0xff0000) | (U)A << 24",
    "A < B ? A : B",
    "A > B ? A : B",
    "A < 0 ? -(U)A : A",
    "A <= B",
    "-(A != B)",
    "X < X ? A : B",
    "X >= X && A > B ? B : C",
    "!X",
    "(u64)((s64)(s32)A * (s32)B) >> 32",
    "(u64)(u32)A * (u32)B",
    "__popcll(A)",
    "__clzll(A)"};
static const char *const FLOAT_FORMS[] = {"A + B",           "A - B",
                                          "A * B",           "A / B",
                                          "A * B + C",       "fmaF(A, B, C)",
                                          "sqrtF(fabsF(A))", "-A",
                                          "1 / A",           "A / K",
                                          "floorF(A)",       "ceilF(A)",
                                          "truncF(A)",       "rintF(A)",
                                          "roundF(A)",       "B == B ? copysignF(A, B) : C",
                                          "A < B ? A : B",   "!(A >= B) ? B : C",
                                          "A != B",          "X == X ? A : B"};

struct generator {
    uint64_t seed;
    const char *types[ROW];
    int count;
};

static int pick(struct generator *generator, int count)
{
    return (int)(next_random(&generator->seed) % count);
}

static int width_of(const char *type)
{
    return (int)strtol(type + 1, NULL, 10);
}

/* A float goes to an integer only if it fits. */
static const char *earlier_value(struct generator *generator, const char *type)
{
    int index = pick(generator, generator->count);
    if (generator->types[index][0] != 'f' || type[0] == 'f')
        return arena_format(&scratch, "((%s)v%d)", type, index);
    int top = width_of(type) - (type[0] == 's');
    return arena_format(&scratch, "(v%d > -0x1p%d && v%d < 0x1p%d ? (%s)v%d : (%s)3)", index,
                        type[0] == 's' ? top : 0, index, top, type, index, type);
}

static const char *expand_letter(struct generator *generator, char letter, const char *type,
                                 const char *const *operands)
{
    int bits = width_of(type);
    switch (letter) {
    case 'A':
    case 'B':
    case 'C':
        return operands[letter - 'A'];
    case 'X':
        return arena_format(&scratch, "v%d", pick(generator, generator->count));
    case 'T':
        return type;
    case 'U':
        return bits == 64 ? "u64" : "u32";
    case 'F':
        return bits == 32 ? "f" : "";
    case 'N':
        return arena_format(&scratch, "%d", bits);
    case 'S':
        return arena_format(&scratch, "%d", pick(generator, bits));
    case 'K':
        return arena_format(&scratch, "%d", 1 + pick(generator, 1000));
    default:
        return arena_copy(&scratch, &letter, 1);
    }
}

static const char *random_expression(struct generator *generator, const char *type)
{
    const char *operands[3], *expression = "";
    for (int i = 0; i < COUNT(operands); i++)
        operands[i] = earlier_value(generator, type);
    const char *form = type[0] == 'f' ? FLOAT_FORMS[pick(generator, COUNT(FLOAT_FORMS))]
                                      : INTEGER_FORMS[pick(generator, COUNT(INTEGER_FORMS))];
    for (; *form; form++)
        expression = arena_format(&scratch, "%s%s", expression,
                                  expand_letter(generator, *form, type, operands));
    return expression;
}

/* Each thread reads the inputs of its row, and writes every value after them. */
static const char *random_program(int number)
{
    struct generator generator = {number, {"u64", "s32", "f64", "f32"}, INPUTS};
    const char *text = arena_format(&scratch,
                                    "PROGRAM(program%d) {\nu64 *row = all + %d * thread;\n"
                                    "u64 v0 = row[0]; s32 v1 = row[1];\n"
                                    "f64 v2 = real(row[2]); f32 v3 = real(row[3]);\n",
                                    number, ROW);
    for (int i = INPUTS; i < ROW; generator.count = ++i) {
        const char *type = generator.types[i] = TYPES[pick(&generator, COUNT(TYPES))];
        text =
            arena_format(&scratch, "%s%s v%d = (%s)(%s); row[%d] = %s(v%d);\n", text, type, i, type,
                         random_expression(&generator, type), i, type[0] == 'f' ? "bits" : "", i);
    }
    return arena_format(&scratch, "%s}\n", text);
}

/* Integers of every size, and floats that are mostly of a size that integers can hold. */
static uint64_t random_input(uint64_t *seed, bool is_float)
{
    uint64_t bits = next_random(seed), choice = next_random(seed);
    if (!is_float)
        return (uint64_t)((int64_t)bits >> choice % 64);
    if (choice % 16 == 0)
        return bits & 1ULL << 63 ? bits | 0x7ffULL << 52 : bits >> 12;
    uint64_t exponent =
        choice % 4 ? 1023 - 4 + (choice >> 8) % 70 : 1023 - 160 + (choice >> 8) % 300;
    uint64_t fraction = bits >> 12 & UINT64_MAX << (choice >> 32) % 53;
    return bits << 63 | exponent << 52 | fraction;
}

static void *compile_for_host(const char *source)
{
    const char *file = scratch_path("programs.c"), *library = scratch_path("programs.so");
    assert_true(file_write(file, source, strlen(source)));
    struct command command = {.arena = &scratch};
    command_add(&command, "cc", "-w", "-ffp-contract=off", "-shared", "-fPIC", file, "-o", library,
                "-lm", NULL);
    assert_int_equal(command_run(&command), 0);
    void *handle = dlopen(library, RTLD_NOW);
    assert_non_null(handle);
    return handle;
}

static void compare_program(CUmodule module, void *host, int number)
{
    static uint64_t rows[THREADS][ROW];
    uint64_t seed = number;
    for (int i = 0; i < THREADS * INPUTS; i++)
        rows[i / INPUTS][i % INPUTS] = random_input(&seed, i % INPUTS >= 2);
    const char *name = arena_format(&scratch, "program%d", number);
    CUdeviceptr data = upload(rows, sizeof rows);
    OK(run(kernel_of(module, name), 1, THREADS, data, 0));
    uint64_t(*got)[ROW] = download(data, sizeof rows);
    void (*program)(void *, int) = (void (*)(void *, int))dlsym(host, name);
    for (int thread = 0; thread < THREADS; thread++) {
        program(rows, thread);
        for (int i = 0; i < ROW; i++)
            if (got[thread][i] != rows[thread][i])
                fail_msg("in thread %d, v%d is %#lx and not %#lx:\n%s", thread, i, got[thread][i],
                         rows[thread][i], random_program(number));
    }
}

static void random_programs_agree_with_cc(void **state)
{
    (void)state;
    const char *source = HEADER;
    for (int number = 0; number < PROGRAMS; number++)
        source = arena_format(&scratch, "%s%s", source, random_program(number));
    CUmodule module = load_module(compile_cuda(source));
    void *host = compile_for_host(source);
    for (int number = 0; number < PROGRAMS; number++)
        compare_program(module, host, number);
    dlclose(host);
}

int main(void)
{
    const struct CMUnitTest tests[] = {ON_GPU(random_programs_agree_with_cc)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
