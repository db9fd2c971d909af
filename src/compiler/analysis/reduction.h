/* Checks that a variable is only ever accumulated into, so that partial results can be merged. A
 * `reduction` clause does not promise that: `s = 2 * s + x` is valid OpenMP. */
#ifndef YOKE_ANALYSIS_REDUCTION_H
#define YOKE_ANALYSIS_REDUCTION_H

#include "compiler/ir/query.h"

bool only_reduces(struct stmt *list, const struct variable *variable, enum reduction reduction);

/* The reduction that the list applies to the variable, or REDUCE_NONE. */
enum reduction reduction_in(struct stmt *list, const struct variable *variable);

/* The term that an assignment adds to its variable or takes from it; null if it does otherwise. */
struct expr *added_term(const struct stmt *assign);

/* Whether one such assignment, outside inner loops, is all that the list does with the variable. */
bool adds_once(struct kernel *kernel, struct stmt *list, const struct variable *variable);

#endif
