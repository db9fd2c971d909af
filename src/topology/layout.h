/* Which ranks share a node. A rank that is starting cannot ask the others, so it works that out. */
#ifndef YOKE_TOPOLOGY_LAYOUT_H
#define YOKE_TOPOLOGY_LAYOUT_H

#include "base/status.h"
#include "topology/job.h"
#include "topology/traffic.h"

/* Each rank's node: in blocks of `per_node` if that is above 0, else as recorded, else all on one.
 */
int *layout_planned(struct arena *arena, const struct traffic *traffic, int per_node);

/* The same within a job, where only this process's node is sure to be right. It fills in the
 * job's rank if the launcher did not. Null if the job does not fit the traffic. */
int *layout_launched(struct arena *arena, const struct traffic *traffic, int per_node,
                     struct job *job, struct yoke_status *status);

#endif
