/* Keeps what a run has learnt of its loops in the cache, so that the next starts balanced. A model
 * is only a first guess: one that is missing, damaged or stale costs only time. */
#ifndef YOKE_RUNTIME_MODELS_H
#define YOKE_RUNTIME_MODELS_H

#include "runtime/share.h"

/* Each does something only the first time that it is worth it. The caller of the second owns the
 * workers. */
void models_recall(const struct launch *launch);
void models_recall_worker(const struct launch *launch, struct sharing *sharing, int index);

/* At exit, for the loops that the calling thread launched. It owns the workers. */
void models_keep(void);

#endif
