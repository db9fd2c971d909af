/* Forces and potential energy by the tree. Groups go in batches, which bound the memory that their
 * lists take: the threads walk the tree for a batch, and then all devices sum its lists. */
#ifndef YOKE_NBODY_TREE_SUMS_H
#define YOKE_NBODY_TREE_SUMS_H

#include "nbody/frame.h"

struct tree_sums *tree_sums_new(struct arena *arena, int count);
void tree_sums_free(struct tree_sums *sums);

/* In the frame's units. */
void tree_accelerations(struct tree_sums *sums, const struct bodies *bodies, struct frame frame,
                        double theta, struct vectors acceleration);
double tree_binding_energy(struct tree_sums *sums, const struct bodies *bodies, struct frame frame,
                           double theta);

#endif
