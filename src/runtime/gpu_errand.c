/* Carries out an errand on a GPU, whose other ends are home and its peers. */
#include "base/common.h"
#include "runtime/gpu.h"

/* A peer may be reading the table, though never in a round that adds to it. */
static struct gpu_buffer *buffer_of(struct gpu *gpu, int number)
{
    if (number >= gpu->lodging_count)
        gpu->lodgings =
            extend_or_end(gpu->lodgings, &gpu->lodging_count, number, sizeof *gpu->lodgings);
    return &gpu->lodgings[number];
}

/* What earlier tasks left behind may be in the way. */
static bool reserve(struct gpu *gpu, struct lodging lodging)
{
    struct gpu_buffer *buffer = buffer_of(gpu, lodging.number);
    if (gpu_reserve(gpu, buffer, (size_t)lodging.window.bytes))
        return true;
    gpu_release_slots(gpu);
    return gpu_reserve(gpu, buffer, (size_t)lodging.window.bytes);
}

static bool queue_copies(struct gpu *gpu, const struct errand *errand, char *packed)
{
    for (const struct chore *chore = errand->chores; chore < errand->chores + errand->count;
         chore++) {
        if (chore->kind < CHORE_SEND || chore->other)
            continue;
        struct box box = box_of_interval(chore->bytes);
        struct gpu_place place = {buffer_of(gpu, chore->lodging.number)->handle,
                                  chore->lodging.window};
        if (chore->kind == CHORE_RECEIVE)
            box_gather(&box, 0, packed);
        if (!gpu_copy_box(gpu, 0, place, &box, chore->kind == CHORE_RECEIVE ? MOVE_IN : MOVE_OUT,
                          packed))
            return false;
        packed += box.width;
    }
    return true;
}

/* No buffer is made or freed meanwhile. If this fails, the fault may be the peer's. */
static bool borrow(struct gpu *gpu, const struct chore *chore)
{
    const struct gpu *peer = (const struct gpu *)worker_at(chore->other - 1);
    size_t offset = (size_t)(chore->bytes.low - chore->lodging.window.address);
    struct yoke_peer_place from = {peer->device, peer->lodgings[chore->lodging.number].handle,
                                   offset};
    return gpu->offer->backend->copy_peer(
        gpu->device, 0, gpu->lodgings[chore->lodging.number].handle, offset, &from,
        (size_t)interval_bytes(chore->bytes), &gpu->status);
}

bool gpu_run_errand(struct gpu *gpu, struct errand *errand)
{
    const struct chore *end = errand->chores + errand->count;
    int64_t bytes = 0;
    bool worked = true, copies = false;
    for (const struct chore *chore = errand->chores; chore < end; chore++) {
        copies |= chore->kind >= CHORE_SEND;
        if (chore->kind == CHORE_RESERVE) {
            worked &= reserve(gpu, chore->lodging);
        } else if (chore->kind == CHORE_RELEASE) {
            gpu_release(gpu, buffer_of(gpu, chore->lodging.number));
        } else if (!chore->other) {
            bytes += interval_bytes(chore->bytes);
        } else if (!borrow(gpu, chore)) {
            gpu->shuns_peers = true;
            worked = false;
        }
    }
    char *packed = copies ? gpu_reserve_staging(gpu, &gpu->slots[0], (size_t)bytes) : NULL;
    if (copies && (!packed || !queue_copies(gpu, errand, packed) ||
                   !gpu->offer->backend->wait(gpu->device, 0, &(double){0}, &gpu->status)))
        return false;
    for (const struct chore *chore = errand->chores; copies && chore < end; chore++) {
        if (chore->kind == CHORE_SEND)
            errand->land(chore->bytes, packed);
        packed += chore->kind >= CHORE_SEND && !chore->other ? interval_bytes(chore->bytes) : 0;
    }
    errand->failed = !worked;
    return true;
}
