/* -fyoke-exact. Each iteration stores its own term of a floating-point sum or product, and the
 * runtime joins the terms in a fixed tree. Sums inside an iteration keep the order of the source.
 */
#ifndef YOKE_ANALYSIS_EXACT_H
#define YOKE_ANALYSIS_EXACT_H

#include "compiler/ir/query.h"

/* Its reductions must have been checked. Returns false if it would have too many arrays. */
bool make_sums_exact(struct kernel *kernel);

/* The name of a function that it calls whose last bits differ between libraries, or null. */
const char *inexact_call(struct kernel *kernel);

#endif
