#include "runtime/keeper.h"

#include "base/common.h"
#include "runtime/cluster.h"
#include "runtime/errands.h"
#include "runtime/indexes.h"
#include "runtime/lodgings.h"
#include "runtime/runtime.h"
#include "runtime/stack.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

EXPORT int yoke_resident;

static struct ledger ledger;
static struct parcels parcels;
static bool in_launch;

/* Between launches, the workers are free for other threads unless something is kept. */
static void update_flag(void)
{
    bool keeps = lodgings_over(ALL_MEMORY).low != FORM_LIMIT || indexes_meet(ALL_MEMORY);
    if (yoke_resident && !keeps && !in_launch) {
        ledger_free(&ledger);
        runtime_disown();
    }
    yoke_resident = keeps || in_launch;
}

bool keeper_enter(void)
{
    in_launch = yoke_resident || runtime_try_own();
    yoke_resident = in_launch;
    return in_launch;
}

void keeper_leave(void)
{
    in_launch = false;
    update_flag();
}

const struct ledger *keeper_ledger(void)
{
    return &ledger;
}

static _Noreturn void give_up(void)
{
    fflush(NULL);
    say("that device had the only copy of some results, so the run cannot go on; with "
        "YOKE_RESIDENT=0 a run outlives a device");
    cluster_abort(EXIT_FAILURE);
    _exit(EXIT_FAILURE);
}

static int64_t fetch(struct interval bytes, int loop)
{
    ledger_plan(&ledger, AT_HOME, bytes, &parcels);
    if (!parcels.count)
        return 0;
    for (int i = 0; loop && i < parcels.count; i++)
        parcels.items[i].loop = loop;
    int64_t fetched = errands_carry(&ledger, &parcels);
    if (stretches_meet(&ledger.away, bytes))
        give_up();
    return fetched;
}

void keeper_spoil(int worker, struct interval bytes)
{
    if (!ledger_spoil(&ledger, worker, bytes))
        give_up();
}

int64_t keeper_touch(struct interval bytes, bool writes)
{
    if (!yoke_resident)
        return 0;
    int64_t fetched = fetch(bytes, 0);
    if (writes)
        keeper_note_write(AT_HOME, bytes, 0);
    return fetched;
}

bool keeper_cares(struct interval bytes, bool writes)
{
    return writes ? stretches_meet(&ledger.copied, bytes) || indexes_meet(bytes)
                  : stretches_meet(&ledger.away, bytes);
}

int64_t keeper_next_away(int64_t address)
{
    struct stretch away;
    return stretches_take(&ledger.away, &(struct interval){address, FORM_LIMIT}, &away)
               ? away.bytes.low
               : FORM_LIMIT;
}

static void evict(struct interval bytes)
{
    struct interval hull = lodgings_over(bytes);
    if (hull.low <= hull.high) {
        fetch(hull, 0);
        ledger_forget(&ledger, hull);
        lodgings_remove(hull);
    }
}

void keeper_forget(struct interval bytes)
{
    if (!yoke_resident)
        return;
    ledger_write(&ledger, AT_HOME, bytes, 0);
    indexes_forget(bytes);
    evict(bytes);
    update_flag();
}

int64_t keeper_settle(void)
{
    if (!yoke_resident)
        return 0;
    int64_t fetched = fetch(ALL_MEMORY, 0);
    keeper_forget(ALL_MEMORY);
    ledger_free(&ledger);
    return fetched;
}

bool keeper_can_watch(struct interval bytes)
{
    return runtime.rank || !is_on_stack(bytes);
}

/* One lodging that has the room takes in its neighbours, as a growing array's takes in its new row.
 */
bool keeper_lodge(struct interval bytes)
{
    struct interval old = lodgings_over(bytes),
                    hull = {MIN(old.low, bytes.low), MAX(old.high, bytes.high)};
    struct interval kept = lodgings_roomiest(hull);
    if (kept.low > kept.high) {
        evict(hull);
        return lodgings_add(hull, old.low <= old.high);
    }
    evict((struct interval){hull.low, kept.low - 1});
    evict((struct interval){kept.high + 1, hull.high});
    lodgings_extend(hull);
    return true;
}

void keeper_distrust(struct interval bytes)
{
    for (struct interval gap; stretches_take_gap(&ledger.away, &bytes, &gap);)
        ledger_write(&ledger, AT_HOME, gap, 0);
}

static void plan_needs(const struct stretches *needs, int count, int loop)
{
    for (int d = 0; d < count; d++)
        for (int i = 0; i < needs[d].count; i++)
            ledger_plan(&ledger, d - 1, needs[d].items[i].bytes, &parcels);
    for (int i = 0; i < parcels.count; i++)
        parcels.items[i].loop = loop;
}

/* Bytes that cannot go straight go by way of home. */
static bool try_supply(const struct stretches *needs, int count, int loop)
{
    struct stretches relayed = {0};
    plan_needs(needs, count, loop);
    for (const struct parcel *parcel = parcels.items; parcel < parcels.items + parcels.count;
         parcel++)
        if (MIN(parcel->from, parcel->to) != AT_HOME &&
            !worker_at(parcel->to)->calls->reaches(worker_at(parcel->to), worker_at(parcel->from)))
            stretches_add(&relayed, parcel->bytes, 0);
    if (relayed.count) {
        parcels.count = 0;
        for (int i = 0; i < relayed.count; i++)
            fetch(relayed.items[i].bytes, loop);
        plan_needs(needs, count, loop);
    }
    stretches_free(&relayed);
    errands_carry(&ledger, &parcels);
    plan_needs(needs, count, loop);
    bool supplied = !parcels.count;
    parcels.count = 0;
    return supplied;
}

/* A GPU whose peer has failed it asks home the next time. */
bool keeper_supply(const struct stretches *needs, int count, int loop)
{
    bool supplied = try_supply(needs, count, loop);
    return supplied || try_supply(needs, count, loop);
}

bool keeper_expect(const struct box *box)
{
    if (ledger_expect(&ledger, box))
        return true;
    keeper_settle();
    return false;
}

void keeper_note_write(int memory, struct interval bytes, int loop)
{
    ledger_write(&ledger, memory, bytes, loop);
    indexes_forget(bytes);
}
