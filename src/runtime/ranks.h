/* The other ranks, as rank 0's workers. Elsewhere there are none. */
#ifndef YOKE_RUNTIME_RANKS_H
#define YOKE_RUNTIME_RANKS_H

#include "runtime/record.h"
#include "runtime/worker.h"

#include <yoke/transport.h>

/* Adds the next rank. With no threads it has only its GPUs to offer. */
void ranks_add(const struct yoke_transport *table, int threads, bool same_host);

int ranks_count(void);
struct worker *ranks_worker(int index);

/* Hands every rank that is not lost to the guest's `serve`, and returns the table by which to reach
 * them, with losses tolerated. Null if there are none, or they are in use. Until they are taken
 * back, which is once `serve` has returned on each, launches do without them. */
const struct yoke_transport *ranks_lend(void);
void ranks_take_back(void);
bool ranks_are_lent(void);

/* Ends their service, and adds what they did to the record. */
void ranks_stop(struct record *record);

#endif
