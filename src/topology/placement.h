/* Gives each rank of a node the GPU that suits the traffic within that node. Pure. */
#ifndef YOKE_TOPOLOGY_PLACEMENT_H
#define YOKE_TOPOLOGY_PLACEMENT_H

#include "topology/machine.h"
#include "topology/traffic.h"

enum { EVERY_NODE = -1 };

/* Every node is taken to be like `machine`. */
struct placement_request {
    const struct machine *machine;
    const int *gpus; /* those that may be used; by default local rank i has the ith, in a cycle */
    int gpu_count;
    const struct traffic *traffic;
    const int *nodes; /* each rank's, below the number of ranks */
    int only_node;    /* or EVERY_NODE */
    enum metric metric;
    bool gpu_memory_only;
};

struct placement {
    int *map; /* each rank's GPU; -1 on a node that was not asked for */
    double cost, default_cost;
    bool is_optimal;
    bool is_uniform; /* all channels are alike and no GPU is shared, so the default stands */
};

bool place_ranks(struct arena *arena, const struct placement_request *request,
                 struct placement *placement, struct yoke_status *status);

/* Whether any bytes go from or to GPU memory. */
bool traffic_has_gpu_buffers(const struct traffic *traffic);

#endif
