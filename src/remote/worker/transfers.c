/* Copies to and from the client, in pieces, through pinned buffers. They use the GPU's copy
 * engines, so they need no turn and can overlap kernels. */
#include "remote/worker/worker.h"

enum { MOST_UPLOADS = 4 };

struct slot {
    char *buffer;
    CUevent done;
    uint32_t bytes;
    CUresult error; /* of a download that never began */
};

static struct slot uploads[MOST_UPLOADS], downloads[MOST_DOWNLOADS];
static int next_upload;
static uint64_t undelivered; /* a bit for each download */

/* The byte to spare is for the null that follows whatever a call carries. */
static CUresult prepare(struct slot *slot)
{
    CUresult error =
        slot->done ? CUDA_SUCCESS : cuda.cuEventCreate(&slot->done, CU_EVENT_DISABLE_TIMING);
    return error || slot->buffer
               ? error
               : cuda.cuMemAllocHost((void **)&slot->buffer, MOST_PIECE_BYTES + 1);
}

char *upload_room(void)
{
    struct slot *slot = &uploads[next_upload];
    if (slot->buffer)
        turn_await(slot->done);
    return prepare(slot) ? NULL : slot->buffer;
}

SERVE(upload)
{
    const struct rows *to = &request->to;
    const struct slot *slot = &uploads[next_upload];
    CUstream stream;
    if (exchange->bytes != slot->buffer)
        return CUDA_ERROR_OUT_OF_MEMORY;
    if (!stream_find(request->stream, &stream))
        return CUDA_ERROR_INVALID_HANDLE;
    if (!memory_holds(to) || to->width * to->count != exchange->count)
        return CUDA_ERROR_INVALID_VALUE;
    next_upload = (next_upload + 1) % MOST_UPLOADS;
    CUresult error = copy_rows(to, CU_MEMORYTYPE_DEVICE, (uintptr_t)slot->buffer, to->width,
                               CU_MEMORYTYPE_HOST, stream);
    return error ? error : cuda.cuEventRecord(slot->done, stream);
}

static CUresult begin_download(struct slot *slot, const struct rows *from, uint32_t in_stream)
{
    CUstream stream;
    if (!stream_find(in_stream, &stream))
        return CUDA_ERROR_INVALID_HANDLE;
    if (!memory_holds(from) || from->width * from->count > MOST_PIECE_BYTES)
        return CUDA_ERROR_INVALID_VALUE;
    CUresult error = prepare(slot);
    if (error)
        return error;
    slot->bytes = from->width * from->count;
    struct rows to = {(uintptr_t)slot->buffer, from->width, from->width, from->count};
    error = copy_rows(&to, CU_MEMORYTYPE_HOST, from->address, from->pitch, CU_MEMORYTYPE_DEVICE,
                      stream);
    return error ? error : cuda.cuEventRecord(slot->done, stream);
}

/* One that fails is delivered too, as its error. */
SERVE(download)
{
    if (request->slot >= MOST_DOWNLOADS || undelivered >> request->slot & 1)
        return CUDA_ERROR_INVALID_VALUE;
    struct slot *slot = &downloads[request->slot];
    undelivered |= UINT64_C(1) << request->slot;
    slot->error = begin_download(slot, &request->from, request->stream);
    return CUDA_SUCCESS;
}

static void deliver(uint64_t slots, CUresult (*outcome)(CUevent event))
{
    for (slots &= undelivered; slots; slots &= slots - 1) {
        int index = __builtin_ctzll(slots);
        const struct slot *slot = &downloads[index];
        CUresult result = slot->error ? slot->error : outcome(slot->done);
        if (result == CUDA_ERROR_NOT_READY)
            continue;
        undelivered &= ~(UINT64_C(1) << index);
        reply_send((struct reply){.kind = REPLY_DELIVERY,
                                  .slot = index,
                                  .bytes = result ? 0 : slot->bytes,
                                  .result = result},
                   slot->buffer);
    }
}

void downloads_deliver_finished(void)
{
    deliver(undelivered, cuda.cuEventQuery);
}

/* A program that has waited for a download counts on those before it too. */
SERVE(collect)
{
    deliver(request->slots, turn_await);
    downloads_deliver_finished();
    output_deliver();
    return take_deferred_error();
}
