/* Works out integer values in terms of arguments and counters alone, through local variables:
 * after `k = i * n + j`, the subscript of `a[k]` is known. */
#ifndef YOKE_ANALYSIS_CLOSED_H
#define YOKE_ANALYSIS_CLOSED_H

#include "compiler/ir/query.h"

/* Replaces every expression by a copy in which each node has its `closed` form. What depends on
 * data, or on an earlier iteration, shows there as OP_ANY. For a load of what may be an index, that
 * keeps its array and its offset. */
void find_closed_forms(struct kernel *kernel);

#endif
