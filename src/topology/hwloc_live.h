/* This machine's GPUs as hwloc sees them. It is loaded on demand. */
#ifndef YOKE_TOPOLOGY_HWLOC_LIVE_H
#define YOKE_TOPOLOGY_HWLOC_LIVE_H

#include "base/arena.h"
#include "topology/machine.h"

bool hwloc_discover(struct arena *arena, struct machine *machine, struct yoke_status *status);

#endif
