/* Chooses which loops of a nest run side by side: in vector lanes, in register tiles, and in a
 * GPU's grid. Each choice is a claim of independence, which the launch then proves. */
#ifndef YOKE_ANALYSIS_LAYOUT_H
#define YOKE_ANALYSIS_LAYOUT_H

#include "compiler/ir/query.h"

/* Sets `lanes`, `in_tile` and `in_grid`. Addresses must be linear and liveness current. */
void choose_layout(struct kernel *kernel);

/* The loop of the grid along which neighbouring GPU threads should lie, to coalesce accesses. */
const struct stmt *fastest_in_grid(struct kernel *kernel);

#endif
