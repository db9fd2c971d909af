/* Launches from watched code, whose data may stay on the workers. */
#ifndef YOKE_RUNTIME_STAY_H
#define YOKE_RUNTIME_STAY_H

#include "memory/stretches.h"
#include "runtime/share.h"
#include "schedule/standing.h"

/* Runs the launch, unless it returns false: then nothing is resident, and it is not to be shared.
 */
bool stay_launch(const struct launch *launch);

/* The rest is shared by stay.c, which decides and carries out, and stay_data.c. */

/* Each device takes one portion. As in a plan, device N + 1 is worker N. */
struct stay {
    struct shared_launch shared;
    struct footprint whole;
    struct stays stays;
    int count;
    struct portion *portions;
    struct stretches *needs; /* by device: what must be current there, of the spans that stay */
    struct footprint *parts; /* by device */
};

/* From the whole footprint and the parts, finds the spans that can stay, and the needs. */
void stay_choose_spans(struct stay *stay);

/* Gives those spans lodgings, and puts all data in place. Returns false if it cannot. */
bool stay_settle_in(struct stay *stay);

/* Enters in the ledger that a device has run some iterations, or may have run part of them. */
void stay_note_writes(const struct stay *stay, int device, const struct footprint *footprint,
                      bool failed);

/* How many of the bytes that the iterations touch are away. With `fetches` they come home, and
 * copies of what the iterations write lapse. */
int64_t stay_visit_home(const struct launch *launch, struct yoke_range range, bool fetches);

#endif
