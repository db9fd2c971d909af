/* The list of GPUs that a process inherits, and its order for one rank. */
#ifndef YOKE_TOPOLOGY_VISIBLE_H
#define YOKE_TOPOLOGY_VISIBLE_H

#include "base/arena.h"
#include "topology/machine.h"

struct visible {
    const char *variable; /* the one to permute */
    bool is_inherited;
    int count;
    int gpus[MOST_GPUS];
    const char *entries[MOST_GPUS]; /* as the list spells them */
};

/* Reads CUDA_, HIP_ and ROCR_VISIBLE_DEVICES. With none set, all of the machine's GPUs are. */
bool visible_read(struct arena *arena, const struct machine *machine, struct visible *visible,
                  struct yoke_status *status);

/* Whether reading them takes the machine's UUIDs. */
bool visible_has_uuids(void);

/* The whole list, with the node's GPUs in the order of their ranks and then the others, but with
 * `own` at `position`. So ranks that each take their own position all see the same list. */
const char *visible_permuted(struct arena *arena, const struct visible *visible,
                             const int *node_map, int node_ranks, int own, int position);

/* Sets the variable, its alias where that is set too, and the order that indexes refer to. */
void visible_export(const struct visible *visible, const char *list);

#endif
