/* Finds a cheap guard or trip count by which to pack like iterations together. */
#ifndef YOKE_ANALYSIS_PACKING_H
#define YOKE_ANALYSIS_PACKING_H

#include "compiler/ir/query.h"

/* For a loop that has lanes, and is not in a tile. Null if it has none, or packing would not pay.
 */
struct packing *find_packing(struct kernel *kernel, struct stmt *loop);

#endif
