/* Times copies from each GPU to each other, through a back end's table. */
#ifndef YOKE_TOPOLOGY_MEASURE_H
#define YOKE_TOPOLOGY_MEASURE_H

#include "topology/machine.h"

#include <yoke/backend.h>

/* `devices` is what the back end has discovered: all of the machine's GPUs, in its order. */
bool machine_measure(struct machine *machine, const struct yoke_backend *backend,
                     const struct yoke_device_info *devices, struct yoke_status *status);

#endif
