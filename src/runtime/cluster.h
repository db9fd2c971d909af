/* Joins the processes that a launcher has started into one run. */
#ifndef YOKE_RUNTIME_CLUSTER_H
#define YOKE_RUNTIME_CLUSTER_H

#include "runtime/scratch.h"

#include <yoke/transport.h>

/* Returns on rank 0, and in a process that keeps to itself. It also checks that the devices in
 * YOKE_DEVICES exist on some rank, and ends the run if not. */
void cluster_join(void);

/* Both do nothing in a process that has not joined. */
void cluster_leave(void);
void cluster_abort(int exit_status);

/* For what cannot be done without: running out ends the whole job. */
char *cluster_reserve(struct scratch *scratch, size_t bytes);

/* Waits until the latest message to a rank has gone. */
void cluster_await_sent(int rank);

/* serve.c: what ranks other than 0 do instead of the program. */
_Noreturn void serve(const struct yoke_transport *transport);

#endif
