#include "runtime/ranks.h"

#include "base/common.h"
#include "runtime/cluster.h"
#include "runtime/guest.h"
#include "runtime/rank.h"
#include "runtime/runtime.h"

#include <stdlib.h>
#include <yoke/watch.h>

/* First guesses, for shared memory and for a network of about 10 Gb/s. */
static const double NEAR_CHUNK_S = 6e-5, NEAR_BYTE_S = 5e-10, FAR_CHUNK_S = 2e-4,
                    FAR_BYTE_S = 1.5e-9;
static const double PACKING_BYTE_S = 2e-10;

static const struct yoke_transport *transport;
static struct rank *ranks;
static int count;
static atomic_bool lent;

void ranks_add(const struct yoke_transport *table, int threads, bool same_host, uint64_t identity)
{
    transport = table;
    struct rank *grown = realloc(ranks, ((size_t)count + 1) * sizeof *ranks);
    if (!grown) {
        cluster_abort(EXIT_FAILURE);
        return;
    }
    ranks = grown;
    struct worker worker = {&RANK_CALLS,
                            0,
                            threads,
                            same_host ? NEAR_CHUNK_S : FAR_CHUNK_S,
                            same_host ? NEAR_BYTE_S : FAR_BYTE_S,
                            PACKING_BYTE_S,
                            .identity = next_random(&identity) + ((uint64_t)threads << 32) +
                                        (uint64_t)count};
    ranks[count] = (struct rank){.worker = worker, .transport = table, .number = count + 1};
    count++;
}

int ranks_count(void)
{
    return count;
}

struct worker *ranks_worker(int index)
{
    return &ranks[index].worker;
}

const struct yoke_transport *ranks_lend(void)
{
    if (!count || atomic_load(&runtime.detached) || !runtime_try_own())
        return NULL;
    bool lends = !yoke_resident && !atomic_exchange(&lent, true);
    if (lends)
        transport->tolerate(true);
    for (struct rank *rank = ranks; lends && rank < ranks + count; rank++) {
        rank_await_free(rank);
        rank_ask(rank, (struct request){.kind = REQUEST_GUEST});
        cluster_await_sent(rank->number);
        rank->awaited = 0;
        rank->worker.lost = true;
    }
    runtime_disown();
    return lends ? transport : NULL;
}

void ranks_take_back(void)
{
    transport->tolerate(false);
    for (struct rank *rank = ranks; rank < ranks + count; rank++)
        rank->worker.lost = transport->is_lost(rank->number);
    atomic_store(&lent, false);
}

bool ranks_are_lent(void)
{
    return atomic_load(&lent);
}

/* All work is done by now, so a rank's loss costs only its record. */
void ranks_stop(struct record *record)
{
    if (count)
        transport->tolerate(true);
    for (int i = 0; i < count; i++) {
        if (ranks[i].awaited)
            rank_await_reply(&ranks[i]);
        rank_ask(&ranks[i], (struct request){.kind = REQUEST_STOP});
    }
    for (int i = 0; i < count; i++) {
        const struct reply *reply = rank_await_reply(&ranks[i]);
        const struct device_record *devices = (const struct device_record *)(reply + 1);
        const struct share_record *shares =
            (const struct share_record *)(devices + reply->device_count);
        for (int d = 0; d < reply->device_count; d++)
            record_add_device(record, devices[d]);
        for (int s = 0; s < reply->share_count; s++)
            record_add_share(record, shares[s]);
        record_add_spans(record, (const struct span_record *)(shares + reply->share_count),
                         reply->span_count);
    }
}
