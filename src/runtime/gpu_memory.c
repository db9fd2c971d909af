/* A GPU's buffers and pinned staging, which are kept from task to task, and copies between them. */
#include "base/common.h"
#include "runtime/gpu.h"

void gpu_release(struct gpu *gpu, struct gpu_buffer *buffer)
{
    if (buffer->handle)
        gpu->offer->backend->release(gpu->device, buffer->handle);
    *buffer = (struct gpu_buffer){0};
}

/* Windows differ by their alignment from one piece to the next, which must not cost an allocation.
 */
bool gpu_reserve(struct gpu *gpu, struct gpu_buffer *buffer, size_t bytes)
{
    if (bytes <= buffer->capacity)
        return true;
    gpu_release(gpu, buffer);
    bytes += WINDOW_ALIGNMENT;
    buffer->handle = gpu->offer->backend->allocate(gpu->device, bytes, &gpu->status);
    buffer->capacity = buffer->handle ? bytes : 0;
    return buffer->handle;
}

char *gpu_reserve_staging(struct gpu *gpu, struct slot *slot, size_t bytes)
{
    struct scratch *staging = &slot->staging;
    if (staging->bytes && bytes <= staging->capacity)
        return staging->bytes;
    if (staging->bytes)
        gpu->offer->backend->unpin(gpu->device, staging->bytes);
    staging->capacity = bytes + bytes / 4 + WINDOW_ALIGNMENT;
    return staging->bytes = gpu->offer->backend->pin(gpu->device, staging->capacity, &gpu->status);
}

void gpu_release_slots(struct gpu *gpu)
{
    for (struct slot *slot = gpu->slots; slot < gpu->slots + YOKE_QUEUES; slot++) {
        gpu_release(gpu, &slot->sums);
        for (int span = 0; span < YOKE_MAX_ARRAYS; span++)
            gpu_release(gpu, &slot->buffers[span]);
    }
}

/* One call takes the finest step, and the next too if it is a whole number of those. */
static struct yoke_rows rows_of(const struct box *box)
{
    struct box_step fine = box->step_count ? box->steps[0] : (struct box_step){box->width, 1};
    struct box_step coarse = box->steps[1];
    bool nests = box->step_count > 1 && coarse.stride % fine.stride == 0 &&
                 coarse.stride / fine.stride >= fine.count;
    return (struct yoke_rows){.width = (size_t)box->width,
                              .rows = (size_t)fine.count,
                              .pitch = (size_t)fine.stride,
                              .slices = nests ? (size_t)coarse.count : 1,
                              .slice_rows =
                                  (size_t)(nests ? coarse.stride / fine.stride : fine.count)};
}

bool gpu_copy_box(struct gpu *gpu, int queue, struct gpu_place place, const struct box *box,
                  enum direction direction, char *packed)
{
    const struct yoke_backend *backend = gpu->offer->backend;
    struct yoke_rows rows = rows_of(box);
    bool ok = true;
    for (int64_t run = 0, runs = box_bytes(box) / box->width; run < runs && ok;
         run += (int64_t)(rows.rows * rows.slices)) {
        char *host = packed + run * box->width;
        rows.offset = (size_t)(box_run(box, run) - place.window.address);
        ok = direction == MOVE_IN
                 ? backend->upload(gpu->device, queue, place.buffer, &rows, host, &gpu->status)
                 : backend->download(gpu->device, queue, place.buffer, &rows, host, &gpu->status);
    }
    return ok;
}
