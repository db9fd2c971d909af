/* Rough costs of running code as scalars or in lanes, in simple instructions. They only have to
 * rank the choices within one nest. */
#ifndef YOKE_ANALYSIS_COST_H
#define YOKE_ANALYSIS_COST_H

#include "compiler/analysis/variance.h"

/* Given the costs of one pass through each of the statement's lists. */
double scalar_cost(struct kernel *kernel, const struct stmt *stmt, double body, double other);

/* Of the whole of the variance's loop. Also finds the width of the widest value in a lane. */
double vector_cost(const struct variance *variance, int *widest_bytes);

/* Of one lane's pass through a list inside the variance's loop, which has its `lanes`. */
double lane_cost(const struct variance *variance, const struct stmt *list);

/* Whether a step of `counter` moves the offset to another cache line. */
bool jumps_with(const struct kernel *kernel, struct expr *offset, const struct variable *counter);

#endif
