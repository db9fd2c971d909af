/* The results of replicated stages, on disk, found by what went into them.
 *
 * Format 1: the line "yoke journal 1\n" and a zero byte, then records. A record is its checksum,
 * its entry's length (8 bytes each, in the machine's order), its key (16), and the entry. The
 * checksum covers the rest of the record. An entry is values as in column.h: first one that is
 * empty if the stage skipped the item, then one for each output that another stage takes. */
#ifndef YOKE_STREAM_JOURNAL_H
#define YOKE_STREAM_JOURNAL_H

#include "stream/identity.h"

/* Makes the file if need be, locks it, and cuts it at the first record that is not whole. */
struct journal *journal_open(const char *path, struct yoke_status *status);
void journal_close(struct journal *journal);

/* The one that all of this process's streams use. It stays open. */
struct journal *journal_shared(const char *path, struct yoke_status *status);

/* Any thread may call the rest. */

/* An entry that was there when it was opened, or an empty column. The caller frees it. */
struct column journal_find(const struct journal *journal, struct key key);

/* Adds it to the outcome of `work`, as its next item. */
void entry_apply(const struct graph *graph, struct column entry, struct work *work);

/* Records each finished item of `work`, which is of one node. */
bool journal_add(struct journal *journal, const struct graph *graph, const struct work *work,
                 const struct key *keys, struct yoke_status *status);

bool journal_sync(struct journal *journal, struct yoke_status *status);

#endif
