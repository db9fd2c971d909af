/* The instructions that -march and its kind let cc use in ordinary code, and that a host which
 * runs the code must therefore have. A mask has a bit for each, in this order; add at the end. */
#ifndef YOKE_NEEDS_H
#define YOKE_NEEDS_H

#ifdef __aarch64__
/* The name, cc's macro, and its bit among Linux's capabilities. */
#define YOKE_INSTRUCTIONS(X)                                                                       \
    X("atomics", __ARM_FEATURE_ATOMICS, AT_HWCAP, 8)                                               \
    X("asimddp", __ARM_FEATURE_DOTPROD, AT_HWCAP, 20)                                              \
    X("sve", __ARM_FEATURE_SVE, AT_HWCAP, 22)                                                      \
    X("sve2", __ARM_FEATURE_SVE2, AT_HWCAP2, 1)
#else
/* The name that __builtin_cpu_supports takes, and cc's macro. */
#define YOKE_INSTRUCTIONS(X)                                                                       \
    X("sse3", __SSE3__, , )                                                                        \
    X("ssse3", __SSSE3__, , )                                                                      \
    X("sse4.1", __SSE4_1__, , )                                                                    \
    X("sse4.2", __SSE4_2__, , )                                                                    \
    X("popcnt", __POPCNT__, , )                                                                    \
    X("avx", __AVX__, , )                                                                          \
    X("avx2", __AVX2__, , )                                                                        \
    X("fma", __FMA__, , )                                                                          \
    X("fma4", __FMA4__, , )                                                                        \
    X("xop", __XOP__, , )                                                                          \
    X("bmi", __BMI__, , )                                                                          \
    X("bmi2", __BMI2__, , )                                                                        \
    X("avx512f", __AVX512F__, , )                                                                  \
    X("avx512vl", __AVX512VL__, , )                                                                \
    X("avx512bw", __AVX512BW__, , )                                                                \
    X("avx512dq", __AVX512DQ__, , )                                                                \
    X("avx512cd", __AVX512CD__, , )                                                                \
    X("avx512vbmi", __AVX512VBMI__, , )                                                            \
    X("avx512vbmi2", __AVX512VBMI2__, , )                                                          \
    X("avx512vnni", __AVX512VNNI__, , )                                                            \
    X("avx512vpopcntdq", __AVX512VPOPCNTDQ__, , )
#endif

/* Tells the runtime of a file that was built to use these. */
void yoke_need_instructions(unsigned long mask);

/* A macro that is defined expands to 1, and one that is not keeps its name. */
#define YOKE_IS_ONE(text) (sizeof #text == sizeof "1")
#define YOKE_NOTE_INSTRUCTION(name, macro, word, bit)                                              \
    mask |= (unsigned long)YOKE_IS_ONE(macro) << place++;

static inline unsigned long yoke_instructions_of_this_file(void)
{
    unsigned long mask = 0, place = 0;
    YOKE_INSTRUCTIONS(YOKE_NOTE_INSTRUCTION)
    return mask;
}

#endif
