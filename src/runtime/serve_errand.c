#include "runtime/serve_errand.h"

#include "base/clock.h"
#include "base/common.h"
#include "base/status.h"
#include "runtime/cluster.h"
#include "runtime/keeper.h"

#include <sys/mman.h>

static struct scratch *buffers, *outboxes, inbox; /* by lodging, and by rank */
static int buffer_count, outbox_count;

static struct scratch *entry_of(struct scratch **table, int *count, int index)
{
    if (index >= *count)
        *table = grow_or_end(*table, (size_t)index + 1, sizeof **table);
    while (index >= *count)
        (*table)[(*count)++] = (struct scratch){0};
    return &(*table)[index];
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
    if (start != MAP_FAILED)
        *buffer = (struct scratch){start, bytes};
    return start != MAP_FAILED;
}

/* Packs or unpacks the chores of one kind and one rank. */
static void copy(const struct errand_request *request, enum chore_kind kind, int rank, char *packed)
{
    const struct chore *chores = (const struct chore *)(request + 1);
    for (const struct chore *chore = chores; chore < chores + request->chore_count; chore++) {
        if (chore->kind != kind || chore->other != rank)
            continue;
        char *own = served_lodging(chore->lodging.number) +
                    (chore->bytes.low - chore->lodging.window.address);
        int64_t bytes = interval_bytes(chore->bytes);
        keeper_touch((struct interval){(intptr_t)own, (intptr_t)own + bytes - 1},
                     kind == CHORE_RECEIVE);
        memcpy(kind == CHORE_SEND ? packed : own, kind == CHORE_SEND ? own : packed, (size_t)bytes);
        packed += bytes;
    }
}

/* Whether no earlier chore has the same kind and the same other rank. */
static bool opens_message(const struct chore *chores, int index, enum chore_kind kind)
{
    for (int i = index - 1; i >= 0 && chores[index].other; i--)
        if (chores[i].kind == kind && chores[i].other == chores[index].other)
            return false;
    return chores[index].kind == kind && chores[index].other;
}

/* Every rank starts all its sends before it waits for anything. */
static void trade(const struct yoke_transport *transport, const struct errand_request *request)
{
    const struct chore *chores = (const struct chore *)(request + 1);
    for (int i = 0; i < request->chore_count; i++) {
        if (!opens_message(chores, i, CHORE_SEND))
            continue;
        int rank = chores[i].other;
        size_t bytes = whole_units(chore_bytes(chores, request->chore_count, CHORE_SEND, rank));
        char *message = cluster_reserve(entry_of(&outboxes, &outbox_count, rank), bytes);
        copy(request, CHORE_SEND, rank, message);
        transport->send(rank, message, bytes);
    }
    for (int i = 0; i < request->chore_count; i++) {
        if (!opens_message(chores, i, CHORE_RECEIVE))
            continue;
        size_t bytes;
        for (double start_s = clock_seconds(); !(bytes = transport->probe(chores[i].other));)
            pause_since(start_s);
        transport->receive(chores[i].other, cluster_reserve(&inbox, bytes), bytes);
        copy(request, CHORE_RECEIVE, chores[i].other, inbox.bytes);
    }
    for (int i = 0; i < request->chore_count; i++)
        for (double start_s = clock_seconds();
             chores[i].kind == CHORE_SEND && chores[i].other && !transport->sent(chores[i].other);)
            pause_since(start_s);
}

bool serve_errand(const struct yoke_transport *transport, const struct errand_request *request,
                  char *packed)
{
    const struct chore *chores = (const struct chore *)(request + 1),
                       *end = chores + request->chore_count;
    bool has_room = true;
    for (const struct chore *chore = chores; chore < end; chore++) {
        struct scratch *buffer = entry_of(&buffers, &buffer_count, chore->lodging.number);
        if (chore->kind <= CHORE_RELEASE)
            release(buffer);
        if (chore->kind == CHORE_RESERVE)
            has_room &= reserve(buffer, (size_t)chore->lodging.window.bytes);
    }
    trade(transport, request);
    copy(request, CHORE_SEND, 0, packed);
    copy(request, CHORE_RECEIVE, 0, (char *)end);
    return has_room;
}
