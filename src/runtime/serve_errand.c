#include "runtime/serve_errand.h"

#include "base/clock.h"
#include "base/common.h"
#include "base/status.h"
#include "runtime/keeper.h"
#include "runtime/scratch.h"

#include <sys/mman.h>

static struct scratch *buffers; /* by lodging */
static int buffer_count;

static struct scratch *buffer_of(int number)
{
    buffers = extend_or_end(buffers, &buffer_count, number, sizeof *buffers);
    return &buffers[number];
}

char *served_lodging(int number)
{
    return buffers[number].bytes;
}

static void release(struct scratch *buffer)
{
    if (!buffer->bytes)
        return;
    keeper_forget((struct interval){(intptr_t)buffer->bytes,
                                    (intptr_t)(buffer->bytes + buffer->capacity) - 1});
    munmap(buffer->bytes, buffer->capacity);
    *buffer = (struct scratch){0};
}

/* It spans the whole array, but takes memory only for the pages that this rank uses. */
static bool reserve(struct scratch *buffer, size_t bytes)
{
    char *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        return false;
    madvise(start, bytes, MADV_HUGEPAGE);
    *buffer = (struct scratch){start, bytes};
    return true;
}

static struct interval own_bytes(const struct chore *chore)
{
    int64_t shift = (intptr_t)served_lodging(chore->lodging.number) - chore->lodging.window.address;
    return (struct interval){chore->bytes.low + shift, chore->bytes.high + shift};
}

/* This rank's GPUs give back all that they must before any copy starts. */
bool serve_errand(const struct yoke_transport *transport, const struct errand_request *request)
{
    const struct chore *chores = (const struct chore *)(request + 1),
                       *end = chores + request->chore_count;
    bool has_room = true;
    for (const struct chore *chore = chores; chore < end; chore++) {
        if (chore->kind <= CHORE_RELEASE)
            release(buffer_of(chore->lodging.number));
        else
            keeper_touch(own_bytes(chore), chore->kind == CHORE_RECEIVE);
        if (chore->kind == CHORE_RESERVE)
            has_room &=
                reserve(buffer_of(chore->lodging.number), (size_t)chore->lodging.window.bytes);
    }
    for (const struct chore *chore = chores; chore < end; chore++)
        if (chore->kind >= CHORE_SEND)
            transport->post(chore->other, pointer_at(own_bytes(chore).low),
                            (size_t)interval_bytes(chore->bytes), chore->kind == CHORE_SEND);
    for (double start_s = clock_seconds(); !transport->all_copied();)
        pause_since(start_s + STEP_PATIENCE_S);
    return has_room;
}
