/* All of a run in one file, from which it goes on with the same bits. */
#ifndef YOKE_NBODY_CHECKPOINT_H
#define YOKE_NBODY_CHECKPOINT_H

#include "nbody/run.h"

bool is_checkpoint(const char *path);
bool checkpoint_write(const char *path, struct run *run, struct yoke_status *status);

/* Fills and prepares a zeroed run. Either way it is to be freed. */
bool checkpoint_read(struct arena *arena, const char *path, struct run *run,
                     struct yoke_status *status);

#endif
