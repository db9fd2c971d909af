/* Lets a team that already exists run a loop as one launch, and so share it with other devices.
 *
 * A barrier could deadlock a program whose threads wait for each other in their own way. So each
 * thread waits only a short while for the rest, and the launch starts only once all are here with
 * the same arguments. By then each has finished its earlier loops, and none goes on until this one
 * is done, so it no longer matters which thread runs which iteration. */
#ifndef YOKE_RUNTIME_MEETING_H
#define YOKE_RUNTIME_MEETING_H

#include "runtime/launch.h"

/* Returns whether the loop has run. Each thread's `sums` then hold those of all iterations. */
bool meeting_attend(struct launch *launch, const void *identity);

/* As a team's fork, on the threads that attend. */
void meeting_fork(struct meeting *meeting, thread_work *work, void *context, int threads);

#endif
