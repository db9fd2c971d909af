/* Times one launch, or one part, for its loop's contest between the kernel and the text. */
#ifndef YOKE_RUNTIME_HEAT_H
#define YOKE_RUNTIME_HEAT_H

#include "runtime/registry.h"

/* A team does not try to meet for a launch this short, which is well under any that is shared. */
#define TEAM_BRIEF_S 5e-5

/* Returns false if it is to run as written. `threads` is the size of the team that shares the loop,
 * or 1. `counted` is as for launch_admit. */
bool heat_start(struct notes *notes, struct yoke_call *call, long iterations, int threads,
                bool counted);

/* If `call->follow_up` is set, once the iterations have run in either way. */
void heat_finish(struct notes *notes, struct yoke_call *call);

#endif
