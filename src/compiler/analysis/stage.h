/* Finds the vectors that an inner loop loads again and again from far apart: a matrix's columns in
 * a product, or each lane's own point in a search of centres. Kernels copy those side by side once.
 */
#ifndef YOKE_ANALYSIS_STAGE_H
#define YOKE_ANALYSIS_STAGE_H

#include "compiler/ir/query.h"

/* Sets `stage` in the FORs inside a loop that fills lanes. `rows` is its tile's, or null. */
void find_stages(struct kernel *kernel, const struct stmt *loop, const struct stmt *rows);

#endif
