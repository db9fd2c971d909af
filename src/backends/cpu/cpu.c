#include "backends/cpu/cpu.h"

#include "base/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

static bool supports(enum yoke_isa isa)
{
#if defined(__x86_64__)
    __builtin_cpu_init();
    if (isa == YOKE_ISA_AVX512)
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
               __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
    if (isa == YOKE_ISA_AVX2)
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    return isa != YOKE_ISA_NEON;
#else
    return isa == YOKE_ISA_SCALAR || isa >= YOKE_ISA_NEON;
#endif
}

bool cpu_allows(enum yoke_isa isa, enum yoke_isa cap)
{
    static const int BYTES[YOKE_ISA_COUNT + 1] = {0, 16, 32, 64, 16, 64, 64};
    return BYTES[isa] <= BYTES[cap] && supports(isa);
}

enum yoke_isa cpu_choose(const struct yoke_loop *loop, enum yoke_isa cap)
{
    enum yoke_isa isa = YOKE_ISA_COUNT - 1;
    while (isa != YOKE_ISA_SCALAR && !(loop->cpu[isa].run && cpu_allows(isa, cap)))
        isa--;
    return isa;
}

bool cpu_has_default_arithmetic(bool fast_math)
{
#if defined(__x86_64__)
    enum { FLAGS = 0x3f, FLUSHING = 0x8040, DEFAULT = 0x1f80 };
    return (__builtin_ia32_stmxcsr() & ~(FLAGS | (fast_math ? FLUSHING : 0U))) == DEFAULT;
#elif defined(__aarch64__)
    enum { FLUSHING = 1 << 24 };
    unsigned long control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    return (control & ~(fast_math ? FLUSHING : 0UL)) == 0;
#else
    (void)fast_math;
    return false;
#endif
}

void cpu_name(char *name, size_t bytes)
{
    char *info = file_read("/proc/cpuinfo", NULL);
    const char *line = info ? strstr(info, "model name") : NULL,
               *value = line ? strstr(line, ": ") : NULL;
    struct utsname system = {0};
    uname(&system);
    value = value ? value + strlen(": ") : system.machine;
    snprintf(name, bytes, "%.*s", (int)strcspn(value, "\n"), value);
    free(info);
}
