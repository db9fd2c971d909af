/* The other ranks, as rank 0's workers. Elsewhere there are none. */
#ifndef YOKE_RUNTIME_RANKS_H
#define YOKE_RUNTIME_RANKS_H

#include "runtime/record.h"
#include "runtime/worker.h"

#include <yoke/transport.h>

/* Adds the next rank. With no threads it has only its GPUs to offer. */
void ranks_add(const struct yoke_transport *table, int threads, bool same_host, uint64_t identity);

int ranks_count(void);
struct worker *ranks_worker(int index);

/* Ends their service, and adds what they did to the record. */
void ranks_stop(struct record *record);

#endif
