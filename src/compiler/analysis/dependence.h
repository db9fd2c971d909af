/* Predicts whether a loop's iterations are independent in memory.
 *
 * The proof is the launch's, which has the real pointers and sizes. This only keeps the compiler
 * from building on a loop for which that proof would plainly fail. */
#ifndef YOKE_ANALYSIS_DEPENDENCE_H
#define YOKE_ANALYSIS_DEPENDENCE_H

#include "compiler/ir/query.h"

/* Why they seem to depend on each other, or null. Addresses must have been linearised. */
const char *predict_dependence(struct kernel *kernel, struct stmt *loop);

/* Whether it is a sum of multiples of the loops' counters. */
bool offset_is_affine(struct kernel *kernel, struct expr *offset);

#endif
