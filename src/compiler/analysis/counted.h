/* Turns each LOOP that counts towards a bound into a FOR, however it was written. */
#ifndef YOKE_ANALYSIS_COUNTED_H
#define YOKE_ANALYSIS_COUNTED_H

#include "compiler/ir/query.h"

/* The FOR gets a counter of its own. The user's variable is still kept up to date, for pruning to
 * remove if nothing needs it. */
void find_counted_loops(struct kernel *kernel);

#endif
