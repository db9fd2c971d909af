/* Carries out one task on a GPU: copy in, launch, copy out. The program's memory is written only
 * once all of that has worked, so that a failed task can be run again elsewhere. */
#include "base/clock.h"
#include "base/common.h"
#include "memory/blocks.h"
#include "runtime/gpu.h"

/* Enough blocks to fill a multiprocessor several times over; threads then stride. */
enum { GROUPS_PER_UNIT = 64, MOST_GROUPS = 1 << 14 };

static void release(struct gpu *gpu, struct gpu_buffer *buffer)
{
    if (buffer->handle)
        gpu->offer->backend->release(gpu->device, buffer->handle);
    *buffer = (struct gpu_buffer){0};
}

static bool reserve(struct gpu *gpu, struct gpu_buffer *buffer, size_t bytes)
{
    if (bytes <= buffer->capacity)
        return true;
    release(gpu, buffer);
    buffer->handle = gpu->offer->backend->allocate(gpu->device, bytes, &gpu->status);
    buffer->capacity = buffer->handle ? bytes : 0;
    return buffer->handle;
}

/* If the card is full, what other loops left on it goes, and this task runs elsewhere. */
static bool reserve_all(struct gpu *gpu, const struct task *task)
{
    const struct yoke_loop *loop = task->launch->iterations.loop;
    bool fits =
        reserve(gpu, &gpu->sums, (size_t)loop->sum_count * MOST_GROUPS * sizeof(union yoke_value));
    for (int span = 0; span < loop->shape.array_count && fits; span++)
        fits = reserve(gpu, &gpu->buffers[span], (size_t)task->mirror->windows[span].bytes);
    for (int span = 0; span < YOKE_MAX_ARRAYS && !fits; span++)
        release(gpu, &gpu->buffers[span]);
    return fits;
}

/* The finest step makes one call's rows. */
static bool copy_box(struct gpu *gpu, const struct task *task, const struct move *move,
                     enum direction direction, char *packed)
{
    const struct yoke_backend *backend = gpu->offer->backend;
    const struct box *box = &move->box;
    struct box_step step = box->step_count ? box->steps[0] : (struct box_step){box->width, 1};
    struct yoke_buffer *buffer = gpu->buffers[move->span].handle;
    bool ok = true;
    for (int64_t run = 0, runs = box_bytes(box) / box->width; run < runs && ok; run += step.count) {
        struct yoke_rows rows = {
            (size_t)(box_run(box, run) - task->mirror->windows[move->span].address),
            (size_t)box->width, (size_t)step.count, (size_t)step.stride};
        ok = direction == MOVE_IN ? backend->upload(gpu->device, buffer, &rows,
                                                    packed + run * box->width, &gpu->status)
                                  : backend->download(gpu->device, buffer, &rows,
                                                      packed + run * box->width, &gpu->status);
    }
    return ok;
}

static bool copy_all(struct gpu *gpu, const struct task *task, const struct footprint *footprint,
                     enum direction direction, char *packed)
{
    for (int i = 0; i < footprint->count; i++) {
        const struct move *move = &footprint->moves[i];
        if (!(move->direction & direction))
            continue;
        if (!copy_box(gpu, task, move, direction, packed))
            return false;
        packed += box_bytes(&move->box);
    }
    return true;
}

static size_t groups_for(const struct gpu *gpu, const struct iterations *iterations,
                         const struct yoke_block *block)
{
    const struct yoke_shape *shape = &iterations->loop->shape;
    struct nest nest;
    double points = 1;
    bool known = nest_evaluate(&nest, shape, iterations->arguments, block);
    for (int i = 0; i < shape->scope_count && known && (shape->scopes[i].flags & YOKE_SCOPE_GRID);
         i++) {
        struct interval trips = nest.contexts[i].counters[i].trips;
        points *= nest.contexts[i].empty ? 1 : (double)(trips.high - trips.low + 1);
    }
    nest_free(&nest);
    int most = MIN(MAX(gpu->offer->info.units, 1) * GROUPS_PER_UNIT, MOST_GROUPS);
    return (size_t)MIN((points - 1) / YOKE_GROUP_SIZE + 1, (double)most);
}

static bool fold_sums(struct gpu *gpu, struct task *task, size_t groups, union yoke_value *partials)
{
    const struct yoke_loop *loop = task->launch->iterations.loop;
    struct yoke_rows rows = {0, groups * (size_t)loop->sum_count * sizeof *partials, 1, 0};
    if (!gpu->offer->backend->download(gpu->device, gpu->sums.handle, &rows, partials,
                                       &gpu->status))
        return false;
    for (size_t group = 0; group < groups; group++)
        loop->merge_sums(task->sums, partials + group * (size_t)loop->sum_count);
    return true;
}

static bool launch_blocks(struct gpu *gpu, struct task *task, union yoke_value *partials)
{
    const struct iterations *iterations = &task->launch->iterations;
    const struct yoke_loop *loop = iterations->loop;
    int arrays = loop->shape.array_count, scalars = loop->argument_count - arrays;
    struct yoke_buffer *buffers[YOKE_MAX_ARRAYS];
    long offsets[YOKE_MAX_ARRAYS];
    union yoke_value words[YOKE_MAX_ARGUMENTS + 2 * YOKE_MAX_DIMENSIONS];
    for (int i = 0; i < arrays; i++) {
        const struct window *window = &task->mirror->windows[task->spans->of_array[i]];
        buffers[i] = window->bytes ? gpu->buffers[task->spans->of_array[i]].handle : NULL;
        offsets[i] = window->bytes ? iterations->arguments[i].integer - window->address : 0;
    }
    memcpy(words, iterations->arguments + arrays, (size_t)scalars * sizeof *words);
    struct yoke_gpu_call call = {
        buffers, offsets, arrays, words, scalars + 2 * loop->dimensions, gpu->sums.handle, 0};
    struct yoke_range left = task->range;
    for (struct yoke_block block;
         take_block(&left, iterations->counts, loop->dimensions, &block);) {
        for (int d = 0; d < loop->dimensions; d++) {
            words[scalars + 2 * d].integer = block.begin[d];
            words[scalars + 2 * d + 1].integer = block.end[d];
        }
        call.groups = groups_for(gpu, iterations, &block);
        if (!gpu->offer->backend->launch(gpu->device, task->pairing->kernel, &call, &gpu->status) ||
            (loop->sum_count && !fold_sums(gpu, task, call.groups, partials)))
            return false;
    }
    return true;
}

static bool run_shipment(struct gpu *gpu, struct task *task, const struct footprint *footprint)
{
    size_t partial_bytes =
        (size_t)task->launch->iterations.loop->sum_count * MOST_GROUPS * sizeof(union yoke_value);
    char *sent = scratch_reserve(&gpu->sent, (size_t)footprint_bytes(footprint, MOVE_IN));
    char *received = scratch_reserve(
        &gpu->received, MAX((size_t)footprint_bytes(footprint, MOVE_OUT), partial_bytes));
    if (!sent || !received || !reserve_all(gpu, task))
        return true;
    double start_s = clock_seconds();
    shipment_pack(footprint, sent);
    task->packing_s = clock_seconds() - start_s;
    if (!copy_all(gpu, task, footprint, MOVE_IN, sent))
        return false;
    start_s = clock_seconds();
    if (!launch_blocks(gpu, task, (union yoke_value *)received))
        return false;
    task->busy_s = clock_seconds() - start_s;
    if (!copy_all(gpu, task, footprint, MOVE_OUT, received))
        return false;
    start_s = clock_seconds();
    shipment_unpack(footprint, sent, received);
    task->packing_s += clock_seconds() - start_s;
    task->failed = false;
    return true;
}

bool gpu_run_task(struct gpu *gpu, struct task *task)
{
    struct footprint footprint;
    task->failed = true;
    bool healthy = !shipment_plan(task, &footprint) || !task->spans->aligned ||
                   run_shipment(gpu, task, &footprint);
    footprint_free(&footprint);
    return healthy;
}
