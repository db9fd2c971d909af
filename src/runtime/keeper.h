/* Keeps data on the workers from one launch to the next, and fetches what the host needs.
 *
 * Only watched code comes here, so only one thread does. It owns the workers for as long as
 * `yoke_resident` is set. */
#ifndef YOKE_RUNTIME_KEEPER_H
#define YOKE_RUNTIME_KEEPER_H

#include "memory/ledger.h"
#include "runtime/worker.h"

#include <yoke/watch.h>

/* Brackets a launch. Returns false if another thread has the workers. */
bool keeper_enter(void);
void keeper_leave(void);

/* Makes the bytes current at home and, if the host `writes` them, nowhere else. Returns how many
 * came home. */
int64_t keeper_touch(struct interval bytes, bool writes);

/* Whether keeper_touch would have anything to do. */
bool keeper_cares(struct interval bytes, bool writes);

/* The first byte at or after an address that is not current at home, or FORM_LIMIT. */
int64_t keeper_next_away(int64_t address);

/* The bytes are being freed. */
void keeper_forget(struct interval bytes);

/* Brings everything home, and drops all copies. Returns how many bytes came. */
int64_t keeper_settle(void);

/* The rest is for launches, between keeper_enter and keeper_leave. */

const struct ledger *keeper_ledger(void);

/* Whether watched code announces every access to these bytes, and their end. */
bool keeper_can_watch(struct interval bytes);

/* Gives a span's hull a lodging. Returns false if there are too many. */
bool keeper_lodge(struct interval bytes);

/* Drops the copies of those of the bytes that are current at home. */
void keeper_distrust(struct interval bytes);

/* Makes `needs[0]` current at home, and `needs[N + 1]` on worker N. Returns false if a worker
 * failed. */
bool keeper_supply(const struct stretches *needs, int count, int loop);

/* As ledger_expect and ledger_write. The first returns false if it had to settle. */
bool keeper_expect(const struct box *box);
void keeper_note_write(int memory, struct interval bytes, int loop);

/* A worker that failed may have written any of the bytes. If it had the only copy, the run ends. */
void keeper_spoil(int worker, struct interval bytes);

#endif
