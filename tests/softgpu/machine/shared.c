/* A block's shared memory. Each byte remembers its last accesses, so that a missing barrier is
 * found whatever order the threads happen to run in. */
#include "base/common.h"
#include "machine/run.h"
#include "ptx/ptx.h"

#include <inttypes.h>
#include <stdlib.h>

struct touch {
    uint64_t time;
    int line;
    uint16_t thread;
    uint8_t access;
};

/* Two readers are enough to know that someone other than a later writer has read. */
struct history {
    struct touch write, read, other_read;
};

static uint32_t slot_count(const struct run *run)
{
    return FIRST_STATIC_SLOT + run->grid->shared_count;
}

static uint32_t slot_bytes(const struct run *run, uint64_t slot)
{
    if (slot == DYNAMIC_SLOT)
        return run->block.dynamic_bytes;
    bool is_static = slot >= FIRST_STATIC_SLOT && slot < slot_count(run);
    return is_static ? run->grid->shared_bytes[slot - FIRST_STATIC_SLOT] : 0;
}

void shared_create(struct run *run)
{
    run->shared = must(calloc(slot_count(run), sizeof *run->shared));
}

void shared_free(struct run *run)
{
    for (uint32_t slot = 0; slot < slot_count(run); slot++) {
        free(run->shared[slot].bytes);
        free(run->shared[slot].histories);
    }
    free(run->shared);
}

/* A variable is set up when first used, since a module's other kernels own most of them. */
static struct shared_variable *prepared(struct run *run, uint64_t slot, uint32_t bytes)
{
    struct shared_variable *variable = &run->shared[slot];
    if (!variable->bytes) {
        variable->bytes = must(malloc(bytes));
        variable->histories = must(calloc(bytes, sizeof *variable->histories));
    }
    if (variable->poisoned_at != run->block_started)
        memset(variable->bytes, POISON, bytes);
    variable->poisoned_at = run->block_started;
    return variable;
}

static bool same_warp(const struct touch *a, const struct touch *b)
{
    return a->thread / WARP_SIZE == b->thread / WARP_SIZE;
}

static bool is_before(const struct run *run, const struct touch *earlier, const struct touch *now)
{
    return earlier->time < run->block_synced || earlier->thread == now->thread ||
           (same_warp(earlier, now) && earlier->time < run->warp_synced[now->thread / WARP_SIZE]);
}

static bool races(const struct run *run, const struct touch *earlier, const struct touch *now)
{
    return !is_before(run, earlier, now) && !(earlier->access & now->access & ACCESS_STRONG);
}

static const struct touch *find_race(const struct run *run, const struct history *history,
                                     const struct touch *now)
{
    if (races(run, &history->write, now))
        return &history->write;
    if (!(now->access & ACCESS_WRITE))
        return NULL;
    if (races(run, &history->read, now))
        return &history->read;
    return races(run, &history->other_read, now) ? &history->other_read : NULL;
}

/* A reader in another warp is the better one to keep: only a barrier orders it. */
static void remember(const struct run *run, struct history *history, const struct touch *now)
{
    if (now->access & ACCESS_WRITE) {
        history->write = *now;
        return;
    }
    const struct touch *last = &history->read, *other = &history->other_read;
    bool other_is_better =
        other->time >= run->block_synced && !same_warp(other, now) && same_warp(last, now);
    if (last->thread != now->thread && !other_is_better)
        history->other_read = *last;
    history->read = *now;
}

char *shared_locate(const struct thread *thread, uint64_t address, uint32_t bytes, int access,
                    int line)
{
    struct run *run = run_of(thread);
    uint64_t slot = address >> SHARED_SHIFT, offset = address % (1 << SHARED_SHIFT);
    uint32_t size = slot_bytes(run, slot);
    if (!size || offset + bytes > size)
        return NULL;
    struct shared_variable *variable = prepared(run, slot, size);
    struct touch now = {run->clock, line, thread->index, access};
    for (uint32_t i = 0; i < bytes; i++) {
        struct history *history = &variable->histories[offset + i];
        const struct touch *other = find_race(run, history, &now);
        if (other)
            fault(thread, CUDA_ERROR_LAUNCH_FAILED, line,
                  "a barrier is missing: it %s shared address %#" PRIx64
                  ", which thread %u %s at PTX line %d",
                  access & ACCESS_WRITE ? "writes" : "reads", address, other->thread,
                  other->access & ACCESS_WRITE ? "wrote" : "read", other->line);
        remember(run, history, &now);
    }
    return variable->bytes + offset;
}
