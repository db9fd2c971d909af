/* One piece of a task on a GPU: its copies and launches go into a queue, and its results land. */
#include "base/clock.h"
#include "base/common.h"
#include "memory/blocks.h"
#include "runtime/gpu.h"

/* Enough blocks to fill a multiprocessor several times over; threads then stride. */
enum { GROUPS_PER_UNIT = 64, MOST_GROUPS = 1 << 14 };

struct piece {
    struct gpu *gpu;
    struct task *task;
    uint64_t common;
    int queue;
    struct slot *slot;
};

static size_t groups_in(const struct gpu *gpu, const struct iterations *iterations,
                        const struct yoke_block *block)
{
    const struct yoke_shape *shape = &iterations->loop->shape;
    struct nest nest;
    double points = 1;
    bool known = nest_evaluate(&nest, shape, iterations->arguments, block, NULL);
    for (int i = 0; i < shape->scope_count && known && (shape->scopes[i].flags & YOKE_SCOPE_GRID);
         i++) {
        struct interval trips = nest.contexts[i].counters[i].trips;
        points *= nest.contexts[i].empty ? 1 : (double)(trips.high - trips.low + 1);
    }
    nest_free(&nest);
    int most = MIN(MAX(gpu->offer->info.units, 1) * GROUPS_PER_UNIT, MOST_GROUPS);
    return (size_t)MIN((points - 1) / YOKE_GROUP_SIZE + 1, (double)most);
}

size_t gpu_groups_for(const struct gpu *gpu, const struct task *task, struct yoke_range range)
{
    const struct iterations *all = &task->launch->iterations;
    size_t groups = 0;
    for (struct yoke_block block; take_block(&range, all->counts, all->loop->dimensions, &block);)
        groups += groups_in(gpu, all, &block);
    return groups;
}

static struct gpu_place place_of(const struct piece *piece, int span)
{
    const struct stays *stays = piece->task->stays;
    if (stays && (stays->spans >> span & 1))
        return (struct gpu_place){piece->gpu->lodgings[stays->of_span[span].number].handle,
                                  stays->of_span[span].window};
    if (piece->common >> span & 1)
        return (struct gpu_place){piece->gpu->common[span].handle,
                                  piece->task->mirror->windows[span]};
    return (struct gpu_place){piece->slot->buffers[span].handle, piece->slot->mirror.windows[span]};
}

/* Staging holds the partial sums, then what comes back, then what is sent. */
static char *reserve(const struct piece *piece, struct yoke_range range)
{
    struct slot *slot = piece->slot;
    const struct yoke_loop *loop = piece->task->launch->iterations.loop;
    slot->partial_count =
        loop->sum_count ? gpu_groups_for(piece->gpu, piece->task, range) * (size_t)loop->sum_count
                        : 0;
    size_t partial_bytes = slot->partial_count * sizeof *slot->partials;
    bool fits = gpu_reserve(piece->gpu, &slot->sums, partial_bytes);
    for (int span = 0; span < loop->shape.array_count && fits; span++)
        fits =
            gpu_reserve(piece->gpu, &slot->buffers[span], (size_t)slot->mirror.windows[span].bytes);
    char *staging =
        fits ? gpu_reserve_staging(piece->gpu, slot,
                                   partial_bytes + (size_t)shipment_bytes(&slot->footprint))
             : NULL;
    if (!staging)
        return NULL;
    slot->partials = (union yoke_value *)staging;
    slot->received = staging + partial_bytes;
    return slot->received + footprint_bytes(&slot->footprint, MOVE_OUT);
}

static bool copy_all(const struct piece *piece, enum direction direction, char *packed)
{
    const struct footprint *footprint = &piece->slot->footprint;
    for (int i = 0; i < footprint->count; i++) {
        const struct move *move = &footprint->moves[i];
        if (!(move->direction & direction))
            continue;
        if (!gpu_copy_box(piece->gpu, piece->queue, place_of(piece, move->span), &move->box,
                          direction, packed))
            return false;
        packed += box_bytes(&move->box);
    }
    return true;
}

static bool launch_blocks(const struct piece *piece, struct yoke_range left)
{
    struct gpu *gpu = piece->gpu;
    const struct iterations *iterations = &piece->task->launch->iterations;
    const struct yoke_loop *loop = iterations->loop;
    int arrays = loop->shape.array_count, scalars = loop->argument_count - arrays;
    struct yoke_buffer *buffers[YOKE_MAX_ARRAYS];
    long offsets[YOKE_MAX_ARRAYS];
    union yoke_value words[YOKE_MAX_ARGUMENTS + 2 * YOKE_MAX_DIMENSIONS],
        *partials = piece->slot->partials;
    for (int i = 0; i < arrays; i++) {
        struct gpu_place place = place_of(piece, piece->task->spans->of_array[i]);
        buffers[i] = place.window.bytes ? place.buffer : NULL;
        offsets[i] =
            place.window.bytes ? iterations->arguments[i].integer - place.window.address : 0;
    }
    memcpy(words, iterations->arguments + arrays, (size_t)scalars * sizeof *words);
    struct yoke_gpu_call call = {
        buffers, offsets, arrays, words, scalars + 2 * loop->dimensions, piece->slot->sums.handle,
        0};
    for (struct yoke_block block;
         take_block(&left, iterations->counts, loop->dimensions, &block);) {
        for (int d = 0; d < loop->dimensions; d++) {
            words[scalars + 2 * d].integer = block.begin[d];
            words[scalars + 2 * d + 1].integer = block.end[d];
        }
        call.groups = groups_in(gpu, iterations, &block);
        size_t count = call.groups * (size_t)loop->sum_count;
        struct box sums = {.width = (int64_t)(count * sizeof *partials)};
        if (!gpu->offer->backend->launch(gpu->device, piece->queue, piece->task->pairing->kernel,
                                         &call, &gpu->status) ||
            (count && !gpu_copy_box(gpu, piece->queue, (struct gpu_place){.buffer = call.sums},
                                    &sums, MOVE_OUT, (char *)partials)))
            return false;
        partials += count;
    }
    return true;
}

enum outcome gpu_send_piece(struct gpu *gpu, struct task *task, uint64_t common, int queue,
                            struct yoke_range range)
{
    struct slot *slot = &gpu->slots[queue];
    struct piece piece = {gpu, task, common, queue, slot};
    footprint_free(&slot->footprint);
    slot->mirror = (struct mirror){0};
    if (!shipment_footprint(task, range, &slot->footprint))
        return UNFIT;
    footprint_keep(&slot->footprint, ~common);
    if (!shipment_admit(&slot->mirror, &slot->footprint))
        return UNFIT;
    char *sent = reserve(&piece, range);
    if (!sent)
        return NO_ROOM;
    double start_s = clock_seconds();
    shipment_pack(&slot->footprint, sent);
    task->packing_s += clock_seconds() - start_s;
    slot->range = range;
    return copy_all(&piece, MOVE_IN, sent) && launch_blocks(&piece, range) &&
                   copy_all(&piece, MOVE_OUT, slot->received)
               ? WORKED
               : FAULT;
}

enum outcome gpu_land_piece(struct gpu *gpu, struct task *task, int queue)
{
    struct slot *slot = &gpu->slots[queue];
    const struct yoke_loop *loop = task->launch->iterations.loop;
    if (slot->range.begin == slot->range.end)
        return WORKED;
    if (!gpu->offer->backend->wait(gpu->device, queue, &task->busy_s, &gpu->status))
        return FAULT;
    double start_s = clock_seconds();
    shipment_unpack(&slot->footprint, slot->received + footprint_bytes(&slot->footprint, MOVE_OUT),
                    slot->received);
    for (size_t i = 0; i < slot->partial_count; i += (size_t)loop->sum_count)
        loop->merge_sums(task->sums, slot->partials + i);
    task->packing_s += clock_seconds() - start_s;
    task->bytes += shipment_bytes(&slot->footprint);
    task->done = slot->range.end - task->range.begin;
    slot->range.end = slot->range.begin;
    return WORKED;
}
