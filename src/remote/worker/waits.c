/* Events, and waiting for them, for streams and for the context. */
#include "base/clock.h"
#include "remote/worker/worker.h"

static const double PATIENCE_S = 5e-3;

SERVE(record)
{
    const struct object *event = object_find(request->event, KIND_EVENT);
    CUstream stream;
    return event && stream_find(request->stream, &stream) ? cuda.cuEventRecord(event->real, stream)
                                                          : CUDA_ERROR_INVALID_HANDLE;
}

SERVE(follow)
{
    const struct object *event = object_find(request->event, KIND_EVENT);
    CUstream stream;
    return event && stream_find(request->stream, &stream)
               ? cuda.cuStreamWaitEvent(stream, event->real, 0)
               : CUDA_ERROR_INVALID_HANDLE;
}

SERVE(elapsed)
{
    const struct object *start = object_find(request->start, KIND_EVENT),
                        *end = object_find(request->end, KIND_EVENT);
    float milliseconds = 0;
    CUresult error = start && end ? cuda.cuEventElapsedTime(&milliseconds, start->real, end->real)
                                  : CUDA_ERROR_INVALID_HANDLE;
    memcpy(exchange->answer.values, &milliseconds, sizeof milliseconds);
    return error;
}

SERVE(priorities)
{
    int least = 0, greatest = 0;
    CUresult error = cuda.cuCtxGetStreamPriorityRange(&least, &greatest);
    exchange->answer.values[0] = least;
    exchange->answer.values[1] = greatest;
    return error;
}

/* The driver prints for kernels only in a call that blocks, so a success ends with one. */
static CUresult query(CUevent event, CUstream stream, enum wait_target target)
{
    CUresult result;
    if (target == WAIT_EVENT)
        return (result = cuda.cuEventQuery(event)) ? result : cuda.cuEventSynchronize(event);
    if (target == WAIT_STREAM)
        return (result = cuda.cuStreamQuery(stream)) ? result : cuda.cuStreamSynchronize(stream);
    return turn_batches_finished() < turn_batches_begun() ? CUDA_ERROR_NOT_READY
                                                          : cuda.cuCtxSynchronize();
}

SERVE(wait)
{
    const struct object *event = object_find(request->handle, KIND_EVENT);
    CUstream stream = NULL;
    if (request->target == WAIT_EVENT ? !event : !stream_find(request->handle, &stream))
        return CUDA_ERROR_INVALID_HANDLE;
    uint64_t ticket = request->ticket ? request->ticket : turn_batches_begun();
    double end_s = clock_seconds() + PATIENCE_S;
    CUresult result;
    turn_look();
    while ((result = query(event ? event->real : NULL, stream, request->target)) ==
           CUDA_ERROR_NOT_READY) {
        exchange->answer.values[0] = ticket;
        if (request->only_asks || (turn_batches_finished() < ticket && clock_seconds() > end_s))
            return result;
        turn_pause();
        turn_tend();
    }
    downloads_deliver_finished();
    output_deliver();
    CUresult earlier = take_deferred_error();
    return result ? result : earlier;
}
