/* Loads an inner loop's limit once, before the loop, where nothing in it could change that. In
 * lanes it would otherwise be gathered on every trip. */
#ifndef YOKE_ANALYSIS_HOIST_H
#define YOKE_ANALYSIS_HOIST_H

#include "compiler/ir/query.h"

/* For the loops inside those that have lanes. It leaves liveness current. */
void hoist_limits(struct kernel *kernel);

#endif
