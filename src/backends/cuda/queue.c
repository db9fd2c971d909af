#include "backends/cuda/queue.h"

enum { MOST_PARAMETERS = 2 * YOKE_MAX_ARGUMENTS };

/* Waiting on a stream would spin, on a core that the CPU's share of the loop needs. */
bool cuda_make_queues(struct yoke_device *device, struct yoke_status *status)
{
    for (struct queue *queue = device->queues; queue < device->queues + YOKE_QUEUES; queue++)
        if (!CALL(cuStreamCreate, &queue->stream, CU_STREAM_NON_BLOCKING) ||
            !CALL(cuEventCreate, &queue->first_launch, CU_EVENT_DEFAULT) ||
            !CALL(cuEventCreate, &queue->last_launch, CU_EVENT_DEFAULT) ||
            !CALL(cuEventCreate, &queue->emptied, CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING))
            return false;
    return true;
}

/* In these, exactly one of `from` and `to` is set: the host's side. */

static bool copy_runs(CUstream stream, CUdeviceptr start, const struct yoke_rows *rows,
                      const char *from, char *to, struct yoke_status *status)
{
    bool ok = true;
    for (size_t run = 0; run < rows->slices * rows->rows && ok; run++) {
        CUdeviceptr at =
            start + (run / rows->rows * rows->slice_rows + run % rows->rows) * rows->pitch;
        ok = from ? CALL(cuMemcpyHtoDAsync, at, from + run * rows->width, rows->width, stream)
                  : CALL(cuMemcpyDtoHAsync, to + run * rows->width, at, rows->width, stream);
    }
    return ok;
}

static bool copy(struct yoke_device *device, int queue, struct yoke_buffer *buffer,
                 const struct yoke_rows *rows, const char *from, char *to,
                 struct yoke_status *status)
{
    CUstream stream = device->queues[queue].stream;
    CUdeviceptr start = (CUdeviceptr)buffer + rows->offset;
    if (rows->rows == 1 || rows->pitch > device->widest_pitch)
        return copy_runs(stream, start, rows, from, to, status);
    CUDA_MEMCPY3D box = {
        .srcMemoryType = from ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE,
        .srcHost = from,
        .srcDevice = start,
        .srcPitch = from ? rows->width : rows->pitch,
        .srcHeight = from ? rows->rows : rows->slice_rows,
        .dstMemoryType = from ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST,
        .dstHost = to,
        .dstDevice = start,
        .dstPitch = from ? rows->pitch : rows->width,
        .dstHeight = from ? rows->slice_rows : rows->rows,
        .WidthInBytes = rows->width,
        .Height = rows->rows,
        .Depth = rows->slices,
    };
    return CALL(cuMemcpy3DAsync, &box, stream);
}

bool cuda_upload(struct yoke_device *device, int queue, struct yoke_buffer *buffer,
                 const struct yoke_rows *rows, const void *from, struct yoke_status *status)
{
    return copy(device, queue, buffer, rows, from, NULL, status);
}

bool cuda_download(struct yoke_device *device, int queue, struct yoke_buffer *buffer,
                   const struct yoke_rows *rows, void *to, struct yoke_status *status)
{
    return copy(device, queue, buffer, rows, NULL, to, status);
}

/* Access may be on already, or refused past a card's limit of peers. The copy works either way,
 * at worst through the host. */
bool cuda_copy_peer(struct yoke_device *device, int queue, struct yoke_buffer *buffer,
                    size_t offset, const struct yoke_peer_place *from, size_t bytes,
                    struct yoke_status *status)
{
    cuda.cuCtxEnablePeerAccess(from->device->context, 0);
    return CALL(cuMemcpyPeerAsync, (CUdeviceptr)buffer + offset, device->context,
                (CUdeviceptr)from->buffer + from->offset, from->device->context, bytes,
                device->queues[queue].stream);
}

bool cuda_launch(struct yoke_device *device, int queue, struct yoke_gpu_kernel *kernel,
                 const struct yoke_gpu_call *call, struct yoke_status *status)
{
    void *parameters[MOST_PARAMETERS], **next = parameters;
    for (int i = 0; i < call->array_count; i++) {
        *next++ = (void *)&call->buffers[i];
        *next++ = (void *)&call->offsets[i];
    }
    for (int i = 0; i < call->word_count; i++)
        *next++ = (void *)&call->words[i];
    *next = (void *)&call->sums;

    struct queue *own = &device->queues[queue];
    if (!own->has_launched && !CALL(cuEventRecord, own->first_launch, own->stream))
        return false;
    own->has_launched = true;
    return CALL(cuLaunchKernel, (CUfunction)kernel, (unsigned)call->groups, 1, 1, YOKE_GROUP_SIZE,
                1, 1, 0, own->stream, parameters, NULL) &&
           CALL(cuEventRecord, own->last_launch, own->stream);
}

bool cuda_wait(struct yoke_device *device, int queue, double *kernel_s, struct yoke_status *status)
{
    struct queue *own = &device->queues[queue];
    float milliseconds = 0;
    if (!CALL(cuEventRecord, own->emptied, own->stream) ||
        !CALL(cuEventSynchronize, own->emptied) ||
        (own->has_launched &&
         !CALL(cuEventElapsedTime, &milliseconds, own->first_launch, own->last_launch)))
        return false;
    own->has_launched = false;
    *kernel_s += milliseconds / 1e3;
    return true;
}
