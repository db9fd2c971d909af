/* Reads index arrays, to bound the accesses that they steer. That takes about as long as a sparse
 * product does, so answers are kept for as long as they are known to hold. */
#ifndef YOKE_RUNTIME_INDEXES_H
#define YOKE_RUNTIME_INDEXES_H

#include "memory/form.h"

/* Keeps nothing, so any thread may use it. */
index_reader read_indexes;

/* For the launch that owns the workers, and their threads. Answers last until indexes_expire. */
index_reader recall_indexes;

/* For a watched launch's own thread, before the above. It first brings the integers home, and its
 * answers last until they are written. */
index_reader fetch_indexes;

void indexes_expire(void);
bool indexes_meet(struct interval bytes); /* those of any answer that lasts */
void indexes_forget(struct interval bytes);

#endif
