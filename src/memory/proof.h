/* Proves that the iterations which a kernel runs side by side touch no byte in common that one of
 * them writes. The OpenMP directive is not taken as proof: on one thread a loop that breaks its
 * promise still has one right answer. */
#ifndef YOKE_MEMORY_PROOF_H
#define YOKE_MEMORY_PROOF_H

#include "memory/nest.h"

/* The arguments through which two accesses may clash. */
struct clash {
    int written, other;
};

/* Checks the dimensions, and the inner loops that have any of `scope_flags`. */
bool nest_is_independent(const struct nest *nest, unsigned scope_flags, struct clash *clash);

#endif
