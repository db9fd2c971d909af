/* Which variables hold a value that something will use. */
#ifndef YOKE_ANALYSIS_LIVENESS_H
#define YOKE_ANALYSIS_LIVENESS_H

#include "compiler/ir/query.h"

/* Removes what has no effect, and leaves every statement's `live_before` and `live_after` true. */
void prune(struct kernel *kernel);

/* Whether the loop assigns `variable`, and a later iteration or later code may use that value. */
bool loop_carries(const struct stmt *loop, const struct variable_set *assigned,
                  const struct variable *variable);

#endif
