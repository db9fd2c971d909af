#include "memory/ledger.h"

#include "base/common.h"
#include "base/status.h"

#include <stdlib.h>

static int owner_of(const struct stretch *away)
{
    return (int)(away->tag & UINT32_MAX);
}

void parcels_add(struct parcels *parcels, struct parcel parcel)
{
    parcels->items =
        reserve_or_end(parcels->items, &parcels->capacity, parcels->count + 1, sizeof parcel);
    parcels->items[parcels->count++] = parcel;
}

static void plan_away(const struct ledger *ledger, int memory, struct interval rest,
                      struct parcels *parcels)
{
    for (struct stretch away; stretches_take(&ledger->away, &rest, &away);)
        parcels_add(parcels,
                    (struct parcel){away.bytes, owner_of(&away), memory, (int)(away.tag >> 32)});
}

void ledger_plan(const struct ledger *ledger, int memory, struct interval bytes,
                 struct parcels *parcels)
{
    static const struct stretches NOTHING;
    if (memory == AT_HOME) {
        plan_away(ledger, memory, bytes, parcels);
        return;
    }
    const struct stretches *held = memory < ledger->worker_count ? &ledger->held[memory] : &NOTHING;
    for (struct interval lacking, at_home; stretches_take_gap(held, &bytes, &lacking);) {
        plan_away(ledger, memory, lacking, parcels);
        while (stretches_take_gap(&ledger->away, &lacking, &at_home))
            parcels_add(parcels, (struct parcel){at_home, AT_HOME, memory, 0});
    }
}

static void add_copy(struct ledger *ledger, int worker, struct interval bytes)
{
    ledger->held = extend_or_end(ledger->held, &ledger->worker_count, worker, sizeof *ledger->held);
    stretches_add(&ledger->held[worker], bytes, 0);
    stretches_add(&ledger->copied, bytes, 0);
}

void ledger_deliver(struct ledger *ledger, const struct parcel *parcel)
{
    if (parcel->to == AT_HOME)
        stretches_remove(&ledger->away, parcel->bytes);
    else
        add_copy(ledger, parcel->to, parcel->bytes);
}

bool ledger_expect(struct ledger *ledger, const struct box *box)
{
    if (!box->step_count) {
        stretches_add(&ledger->written, box_hull(box), 0);
        return true;
    }
    for (int i = 0; i < ledger->pattern_count; i++)
        if (box_absorb(&ledger->patterns[i], box))
            return true;
    if (ledger->pattern_count == MOST_PATTERNS)
        return false;
    ledger->patterns[ledger->pattern_count++] = *box;
    return true;
}

void ledger_write(struct ledger *ledger, int memory, struct interval bytes, int loop)
{
    for (int worker = 0; worker < ledger->worker_count; worker++)
        stretches_remove(&ledger->held[worker], bytes);
    if (memory == AT_HOME) {
        stretches_remove(&ledger->away, bytes);
        stretches_remove(&ledger->copied, bytes);
    } else {
        stretches_add(&ledger->away, bytes, (int64_t)loop << 32 | memory);
        add_copy(ledger, memory, bytes);
    }
}

void ledger_land(const struct ledger *ledger, struct interval bytes, const char *packed)
{
    int64_t shift = (intptr_t)packed - bytes.low;
    struct interval rest = bytes;
    for (struct stretch whole; stretches_take(&ledger->written, &rest, &whole);)
        memcpy(pointer_at(whole.bytes.low), pointer_at(whole.bytes.low + shift),
               (size_t)interval_bytes(whole.bytes));
    for (struct interval gap; stretches_take_gap(&ledger->written, &bytes, &gap);)
        for (int i = 0; i < ledger->pattern_count; i++)
            box_fill(&ledger->patterns[i], gap, shift);
}

void ledger_forget(struct ledger *ledger, struct interval bytes)
{
    ledger_write(ledger, AT_HOME, bytes, 0);
    stretches_remove(&ledger->written, bytes);
    for (int i = ledger->pattern_count - 1; i >= 0; i--) {
        struct interval hull = box_hull(&ledger->patterns[i]);
        if (bytes.low <= hull.low && hull.high <= bytes.high)
            ledger->patterns[i] = ledger->patterns[--ledger->pattern_count];
    }
}

bool ledger_spoil(struct ledger *ledger, int worker, struct interval bytes)
{
    if (worker < ledger->worker_count)
        stretches_remove(&ledger->held[worker], bytes);
    for (struct stretch away; stretches_take(&ledger->away, &bytes, &away);)
        if (owner_of(&away) == worker)
            return false;
    return true;
}

void ledger_free(struct ledger *ledger)
{
    for (int worker = 0; worker < ledger->worker_count; worker++)
        stretches_free(&ledger->held[worker]);
    free(ledger->held);
    stretches_free(&ledger->away);
    stretches_free(&ledger->copied);
    stretches_free(&ledger->written);
    ledger->held = NULL;
    ledger->worker_count = ledger->pattern_count = 0;
}
