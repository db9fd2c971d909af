/* Streams. */
#include "driver/driver.h"

#include <stdlib.h>

CUstream stream_create(CUcontext context, bool blocking)
{
    CUstream stream = must(malloc(sizeof *stream));
    *stream = (struct CUstream_st){.next = streams, .context = context, .blocking = blocking};
    streams = stream;
    return stream;
}

static bool is_live(CUstream handle)
{
    for (CUstream stream = streams; stream; stream = stream->next)
        if (stream == handle)
            return !stream->destroyed;
    return false;
}

CUresult stream_resolve(CUstream *stream)
{
    if (!*stream || *stream == CU_STREAM_LEGACY)
        *stream = context_current()->legacy;
    else if (!is_live(*stream))
        return MISUSE(CUDA_ERROR_INVALID_HANDLE, "%p is not a live stream", (void *)*stream);
    note_device((*stream)->context->device);
    note(" stream=%d", (*stream)->id);
    return (*stream)->context->fault;
}

/* The legacy stream is idle only when the blocking streams are too. */
static struct marks outstanding(CUstream stream)
{
    struct marks marks = {0};
    marks_add(&marks, stream_end(stream));
    if (stream == stream->context->legacy)
        marks_add_implicit(&marks, stream);
    return marks;
}

CUresult stream_finish(CUstream stream)
{
    struct marks marks = outstanding(stream);
    queue_finish(&marks);
    return stream->context->fault;
}

static CUresult create(CUstream *stream, unsigned flags)
{
    static int created;
    if (!stream || flags & ~CU_STREAM_NON_BLOCKING)
        return CUDA_ERROR_INVALID_VALUE;
    *stream = stream_create(context_current(), !flags);
    (*stream)->id = ++created;
    note(" stream=%d", created);
    return CUDA_SUCCESS;
}

EXPORT CUresult cuStreamCreate(CUstream *phStream, unsigned Flags)
{
    ENTER(NEEDS_CONTEXT);
    return leave(create(phStream, Flags));
}

/* There is one priority, to which any other is clamped. */
EXPORT CUresult cuStreamCreateWithPriority(CUstream *phStream, unsigned flags, int priority)
{
    ENTER(NEEDS_CONTEXT);
    (void)priority;
    return leave(create(phStream, flags));
}

EXPORT CUresult cuCtxGetStreamPriorityRange(int *leastPriority, int *greatestPriority)
{
    ENTER(NEEDS_CONTEXT);
    if (leastPriority)
        *leastPriority = 0;
    if (greatestPriority)
        *greatestPriority = 0;
    return leave(CUDA_SUCCESS);
}

/* Its work stays queued, for an event or the context to wait for. */
EXPORT CUresult cuStreamDestroy(CUstream hStream)
{
    ENTER(NEEDS_CONTEXT);
    if (!is_live(hStream))
        return leave(MISUSE(CUDA_ERROR_INVALID_HANDLE, "that is not a stream to destroy"));
    hStream->destroyed = true;
    return leave(CUDA_SUCCESS);
}

EXPORT CUresult cuStreamSynchronize(CUstream hStream)
{
    ENTER(NEEDS_CONTEXT);
    CUresult error = stream_resolve(&hStream);
    return leave(error ? error : stream_finish(hStream));
}

EXPORT CUresult cuStreamQuery(CUstream hStream)
{
    ENTER(NEEDS_CONTEXT);
    CUresult error = stream_resolve(&hStream);
    if (error)
        return leave(error);
    struct marks marks = outstanding(hStream);
    return leave(queue_poll(&marks) ? hStream->context->fault : CUDA_ERROR_NOT_READY);
}
