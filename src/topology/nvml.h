/* This machine's NVIDIA GPUs and their links, by NVML, which is loaded on demand. */
#ifndef YOKE_TOPOLOGY_NVML_H
#define YOKE_TOPOLOGY_NVML_H

#include "topology/machine.h"

/* `machine` starts zeroed, and stays so on failure. */
bool nvml_discover(struct machine *machine, struct yoke_status *status);

#endif
