/* This rank's counts for each other rank. Any thread may add to them. */
#include "topology/recorder/recorder.h"

#include <inttypes.h>

static struct account {
    struct counter counters[KIND_COUNT][2];
} *accounts;
static int account_count;

void tally_start(int ranks)
{
    accounts = must_allocate(sizeof *accounts * ranks);
    account_count = ranks;
}

void counter_add(struct counter *counter, uint64_t bytes, uint64_t messages)
{
    atomic_fetch_add_explicit(&counter->bytes, bytes, memory_order_relaxed);
    atomic_fetch_add_explicit(&counter->messages, messages, memory_order_relaxed);
}

void tally_many(enum kind kind, int world_rank, struct payload total, uint64_t messages)
{
    if (world_rank >= 0 && world_rank < account_count)
        counter_add(&accounts[world_rank].counters[kind][total.in_gpu_memory], total.bytes,
                    messages);
}

void tally_write(FILE *file, int own_rank)
{
    static const char *const KINDS[KIND_COUNT] = {"p2p", "collective", "put", "get"};
    const char *separator = "";
    for (int rank = 0; rank < account_count; rank++) {
        for (int i = 0; i < 2 * KIND_COUNT; i++) {
            const struct counter *counter = &accounts[rank].counters[i / 2][i % 2];
            bool comes_here = i / 2 == KIND_GET;
            if (!counter->messages)
                continue;
            fprintf(file, "%s\n[%d, %d, \"%s\", \"%s\", %" PRIu64 ", %" PRIu64 "]", separator,
                    comes_here ? rank : own_rank, comes_here ? own_rank : rank, KINDS[i / 2],
                    i % 2 ? "gpu" : "host", (uint64_t)counter->bytes, (uint64_t)counter->messages);
            separator = ",";
        }
    }
}
