/* Moves this process to the cores next to its GPU. */
#ifndef YOKE_TOPOLOGY_BINDING_H
#define YOKE_TOPOLOGY_BINDING_H

#include <sched.h>
#include <stdbool.h>

/* Takes those of `near` that the job has. False, with nothing changed, if it has none. */
bool bind_near(const cpu_set_t *near);

#endif
