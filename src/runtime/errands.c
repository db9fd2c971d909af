#include "runtime/errands.h"

#include "base/clock.h"
#include "base/common.h"
#include "runtime/lodgings.h"
#include "runtime/ranks.h"
#include "runtime/share.h"

/* For one worker in one round. It bounds the memory that messages take. */
enum { ROUND_BYTES = 4 << 20 };

struct duty {
    struct errand errand;
    int64_t bytes;
};

static struct duty *duties; /* by worker */
static int duty_count;
static const struct ledger *landing;

static void land(struct interval bytes, const char *packed)
{
    ledger_land(landing, bytes, packed);
}

static struct duty *duty_of(int worker)
{
    duties = extend_or_end(duties, &duty_count, worker, sizeof *duties);
    return &duties[worker];
}

void errands_add(int worker, struct chore chore)
{
    struct errand *errand = &duty_of(worker)->errand;
    errand->chores =
        reserve_or_end(errand->chores, &errand->capacity, errand->count + 1, sizeof chore);
    errand->chores[errand->count++] = chore;
}

bool errands_run(void)
{
    int busy = 0;
    bool failed = false;
    for (int i = 0; i < duty_count; i++) {
        duties[i].errand.failed = false;
        duties[i].errand.land = land;
        duties[i].bytes = 0;
        busy += duties[i].errand.count > 0;
        if (duties[i].errand.count)
            worker_at(i)->calls->start_errand(worker_at(i), &duties[i].errand);
    }
    for (double start_s = busy ? clock_seconds() : 0; busy;) {
        for (int i = 0; i < duty_count; i++) {
            struct errand *errand = &duties[i].errand;
            if (errand->count && worker_at(i)->calls->finished_errand(worker_at(i), errand)) {
                failed |= errand->failed;
                errand->count = 0;
                busy--;
            }
        }
        if (busy)
            pause_since(start_s + STEP_PATIENCE_S);
    }
    return !failed;
}

/* Adds the chores for as much of a parcel as the round has room for, and returns that much. */
static struct parcel load(struct parcel *parcel)
{
    int64_t last;
    struct parcel part = *parcel;
    struct lodging lodging = lodging_at(part.bytes.low, &last);
    int ends[] = {part.from, part.to};
    for (int i = 0; i < COUNT(ends); i++)
        if (ends[i] != AT_HOME)
            last = MIN(last, part.bytes.low + ROUND_BYTES - duty_of(ends[i])->bytes - 1);
    part.bytes.high = MIN(part.bytes.high, last);
    for (int i = 0; i < COUNT(ends) && interval_bytes(part.bytes); i++) {
        if (ends[i] == AT_HOME)
            continue;
        duty_of(ends[i])->bytes += interval_bytes(part.bytes);
        bool is_taken = !i && part.to != AT_HOME && part.from >= ranks_count();
        if (!is_taken)
            errands_add(ends[i], (struct chore){i ? CHORE_RECEIVE : CHORE_SEND, ends[!i] + 1,
                                                lodging, part.bytes});
    }
    parcel->bytes.low = part.bytes.high + 1;
    return part;
}

static bool has_arrived(const struct parcel *parcel)
{
    return (parcel->from == AT_HOME || !duties[parcel->from].errand.failed) &&
           (parcel->to == AT_HOME || !duties[parcel->to].errand.failed);
}

/* The worker that a parcel is for pays for it, or else the one that it leaves. */
static void charge(const struct parcel *parcel)
{
    struct sharing *sharing = registry_entry(parcel->loop)->sharing;
    sharing->pairings[parcel->to == AT_HOME ? parcel->from : parcel->to].tally.bytes +=
        interval_bytes(parcel->bytes);
}

int64_t errands_carry(struct ledger *ledger, struct parcels *parcels)
{
    static struct parcels round;
    int64_t carried = 0;
    landing = ledger;
    while (parcels->count) {
        int kept = round.count = 0;
        for (int i = 0; i < parcels->count; i++) {
            struct parcel parcel = parcels->items[i];
            for (struct parcel part;
                 interval_bytes(parcel.bytes) && interval_bytes((part = load(&parcel)).bytes);)
                parcels_add(&round, part);
            if (interval_bytes(parcel.bytes))
                parcels->items[kept++] = parcel;
        }
        parcels->count = kept;
        errands_run();
        for (const struct parcel *part = round.items; part < round.items + round.count; part++) {
            if (!has_arrived(part))
                continue;
            ledger_deliver(ledger, part);
            charge(part);
            carried += interval_bytes(part->bytes);
        }
    }
    return carried;
}
