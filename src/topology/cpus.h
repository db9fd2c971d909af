/* Sets of CPUs as tools write them. A text that is no such set reads as an empty one. */
#ifndef YOKE_TOPOLOGY_CPUS_H
#define YOKE_TOPOLOGY_CPUS_H

#include "base/arena.h"

#include <sched.h>

/* As in 0-19,40-59. */
void cpus_from_list(const char *list, cpu_set_t *cpus);
const char *cpus_list(struct arena *arena, const cpu_set_t *cpus);

/* Words of 32 bits in hexadecimal, the highest first, as in 0x00000080,,0x0. */
void cpus_from_mask(const char *mask, cpu_set_t *cpus);

#endif
