/* Orders GPUs for yoke's own runtime, whose neighbouring shares are the ones that have data in
 * common. */
#ifndef YOKE_TOPOLOGY_CHAIN_H
#define YOKE_TOPOLOGY_CHAIN_H

#include <yoke/backend.h>

/* Writes the indexes of `devices` so that neighbours have the strongest links. Where NVML does not
 * know them all, that is the order given. */
void chain_gpus(const struct yoke_device_info *const *devices, int count, int *order);

#endif
