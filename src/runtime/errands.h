/* Collects chores for the workers, and has all of them do theirs at once. */
#ifndef YOKE_RUNTIME_ERRANDS_H
#define YOKE_RUNTIME_ERRANDS_H

#include "memory/ledger.h"
#include "runtime/worker.h"

void errands_add(int worker, struct chore chore);

/* Returns false if any worker failed. */
bool errands_run(void);

/* Carries the parcels, enters them in the ledger, and empties the list. Between two workers, the
 * second must reach the first. Those of a worker that fails do not arrive. Returns the bytes. */
int64_t errands_carry(struct ledger *ledger, struct parcels *parcels);

#endif
