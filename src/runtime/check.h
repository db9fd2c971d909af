/* YOKE_CHECK: each launch runs as yoke would on a copy of what it writes, and then as written on
 * the program's own memory. The program goes on with the second result. */
#ifndef YOKE_RUNTIME_CHECK_H
#define YOKE_RUNTIME_CHECK_H

#include "runtime/launch.h"

/* Points the launch at a copy. `in_team` says that other threads are running other parts. Returns
 * null, having said why, if it cannot. */
struct yoke_check *check_on_copy(struct launch *launch, bool in_team);

/* Once the loop has run as written. It frees the copy. */
void check_compare(struct yoke_call *call);

void check_declined(const struct yoke_loop *loop, const char *why);

/* Prints the verdict, and returns whether nothing differed. */
bool check_conclude(void);

#endif
