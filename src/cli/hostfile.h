/* Reads a list of hosts as people save it, which mpirun's own reader does not. */
#ifndef YOKE_CLI_HOSTFILE_H
#define YOKE_CLI_HOSTFILE_H

#include "base/arena.h"

#include <yoke/status.h>

/* A line is `HOST`, `HOST:SLOTS`, or `HOST` and Open MPI's `KEY=VALUE` pairs; # starts a comment.
 * Returns the same hosts in mpirun's form, or null. */
const char *hostfile_read(struct arena *arena, const char *path, struct yoke_status *status);

#endif
