/* This processor as a device. */
#ifndef YOKE_BACKENDS_CPU_H
#define YOKE_BACKENDS_CPU_H

#include <stdbool.h>
#include <stddef.h>
#include <yoke/loop.h>

/* Whether this processor runs `isa`, and it is no wider than `cap` (YOKE_ISA_COUNT for no cap). */
bool cpu_allows(enum yoke_isa isa, enum yoke_isa cap);

/* The widest of a loop's kernels that is allowed. */
enum yoke_isa cpu_choose(const struct yoke_loop *loop, enum yoke_isa cap);

/* Whether this thread rounds to nearest, keeps denormals and traps nothing, as kernels assume.
 * Under -ffast-math denormals may be flushed. */
bool cpu_has_default_arithmetic(bool fast_math);

void cpu_name(char *name, size_t bytes);

#endif
