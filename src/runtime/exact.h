/* Floating-point reductions under -fyoke-exact. Kernels store each iteration's term, and the terms
 * are joined pairwise, in a binary tree over the iterations' numbers. Whoever ran whichever range,
 * the tree is the same, and so is every bit of the result.
 *
 * Home's threads join their terms as they make them. Other devices' come home in an array. */
#ifndef YOKE_RUNTIME_EXACT_H
#define YOKE_RUNTIME_EXACT_H

#include "runtime/launch.h"

/* Has `run` run the launch, with its `tree` set, and adds the tree's results to the sums. */
void exact_run(const struct launch *launch, void (*run)(const struct launch *launch));

/* As run_on_thread, for a launch that has a tree. */
void exact_run_on_thread(const struct launch *launch, struct yoke_range range,
                         union yoke_value *sums);

#endif
