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

enum { PROOF_IN_ORDER = 256 };

/* Checks the dimensions, and the inner loops that have any of `scope_flags`. With PROOF_IN_ORDER in
 * their place, it checks no loop, but only what kernels keep in registers. */
bool nest_is_independent(const struct nest *nest, unsigned scope_flags, struct clash *clash);

/* Whether no write comes near an index array, whose values so hold throughout the launch. */
bool nest_leaves_indexes(const struct nest *nest);

#endif
