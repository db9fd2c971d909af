/* Straightens indexes that bend at an array's edges, such as `clamp(x + dx)` and `(x + 1) % n`, and
 * those of a flattened loop, `i / n` and `i % n`. Over long runs of trips each is a linear form,
 * and its loads are then contiguous. */
#ifndef YOKE_ANALYSIS_STRAIGHTEN_H
#define YOKE_ANALYSIS_STRAIGHTEN_H

#include "compiler/ir/query.h"

/* Null if the FOR has no such index. It is left as it is. Liveness must be current. */
struct straight *straighten(struct kernel *kernel, struct stmt *loop);

#endif
