/* Keeps an element in a register through a loop that only ever touches that one element of its
 * array, as `c[i][j]` in a matrix product. The launch checks that no other array overlaps it. */
#ifndef YOKE_ANALYSIS_PROMOTE_H
#define YOKE_ANALYSIS_PROMOTE_H

#include "compiler/analysis/shape.h"

/* Addresses must have been linearised. */
void promote_elements(struct kernel *kernel, struct shape *shape);

#endif
