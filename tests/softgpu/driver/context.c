/* Primary contexts, each thread's stack of current ones, and peer access. */
#include "driver/driver.h"

enum { MOST_PUSHED = 64 };

static struct CUctx_st contexts[MOST_DEVICES];
static _Thread_local CUcontext stack[MOST_PUSHED];
static _Thread_local int depth;

CUcontext context_current(void)
{
    return depth ? stack[depth - 1] : NULL;
}

bool context_is_live(CUcontext context)
{
    for (int device = 0; device < options.device_count; device++)
        if (context == &contexts[device])
            return context->retained;
    return false;
}

static void reset(CUcontext context)
{
    uint32_t bit = 1U << context->device;
    modules_free_all(context);
    events_free_all(context);
    regions_free_all(context);
    pinned_free_all(context);
    for (CUstream stream = streams; stream; stream = stream->next)
        stream->destroyed |= stream->context == context;
    for (int device = 0; device < options.device_count; device++)
        contexts[device].peers &= ~bit;
    context->peers = 0;
    context->fault = CUDA_SUCCESS;
}

EXPORT CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    ENTER(NEEDS_INIT);
    CUresult error = pctx ? check_device(dev) : CUDA_ERROR_INVALID_VALUE;
    if (error)
        return leave(error);
    CUcontext context = *pctx = &contexts[dev];
    if (!context->retained++) {
        context->device = dev;
        context->legacy = stream_create(context, true);
    }
    return leave(CUDA_SUCCESS);
}

EXPORT CUresult cuDevicePrimaryCtxRelease(CUdevice dev)
{
    ENTER(NEEDS_INIT);
    if (check_device(dev))
        return leave(CUDA_ERROR_INVALID_DEVICE);
    CUcontext context = &contexts[dev];
    if (!context->retained)
        return leave(MISUSE(CUDA_ERROR_INVALID_CONTEXT, "the context is not retained"));
    /* Draining lets other threads in, and one of them may retain the context again. */
    if (context->retained == 1)
        queue_drain(UINT32_MAX, NULL);
    if (!--context->retained)
        reset(context);
    return leave(CUDA_SUCCESS);
}

static CUresult make_current(CUcontext context, int new_depth)
{
    if (!context_is_live(context))
        return MISUSE(CUDA_ERROR_INVALID_CONTEXT, "that is not a retained context");
    if (new_depth > MOST_PUSHED)
        return MISUSE(CUDA_ERROR_OUT_OF_MEMORY, "%d contexts are pushed already", depth);
    depth = new_depth;
    stack[depth - 1] = context;
    note_device(context->device);
    return CUDA_SUCCESS;
}

EXPORT CUresult cuCtxSetCurrent(CUcontext ctx)
{
    ENTER(NEEDS_INIT);
    if (ctx)
        return leave(make_current(ctx, MAX(depth, 1)));
    depth = MAX(depth - 1, 0);
    return leave(CUDA_SUCCESS);
}

EXPORT CUresult cuCtxPushCurrent(CUcontext ctx)
{
    ENTER(NEEDS_INIT);
    return leave(make_current(ctx, depth + 1));
}

EXPORT CUresult cuCtxPopCurrent(CUcontext *pctx)
{
    ENTER(NEEDS_INIT);
    if (!depth)
        return leave(MISUSE(CUDA_ERROR_INVALID_CONTEXT, "there is no context to pop"));
    if (pctx)
        *pctx = context_current();
    depth--;
    return leave(CUDA_SUCCESS);
}

EXPORT CUresult cuCtxGetCurrent(CUcontext *pctx)
{
    ENTER(NEEDS_INIT);
    if (!pctx)
        return leave(CUDA_ERROR_INVALID_VALUE);
    *pctx = context_current();
    return leave(CUDA_SUCCESS);
}

EXPORT CUresult cuCtxGetDevice(CUdevice *device)
{
    ENTER(NEEDS_CONTEXT);
    if (!device)
        return leave(CUDA_ERROR_INVALID_VALUE);
    *device = context_current()->device;
    return leave(CUDA_SUCCESS);
}

EXPORT CUresult cuCtxSynchronize(void)
{
    ENTER(NEEDS_CONTEXT);
    CUcontext context = context_current();
    queue_drain(1U << context->device, NULL);
    return leave(context->fault);
}

EXPORT CUresult cuCtxEnablePeerAccess(CUcontext peerContext, unsigned Flags)
{
    ENTER(NEEDS_CONTEXT);
    CUcontext context = context_current();
    if (Flags)
        return leave(CUDA_ERROR_INVALID_VALUE);
    if (!context_is_live(peerContext) || peerContext == context)
        return leave(MISUSE(CUDA_ERROR_INVALID_CONTEXT, "the peer is not another live context"));
    note(" peer=%d", peerContext->device);
    if (!options.peer_access)
        return leave(CUDA_ERROR_PEER_ACCESS_UNSUPPORTED);
    if (context->peers >> peerContext->device & 1)
        return leave(CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED);
    context->peers |= 1U << peerContext->device;
    return leave(CUDA_SUCCESS);
}

EXPORT CUresult cuCtxSetLimit(CUlimit limit, size_t value)
{
    ENTER(NEEDS_CONTEXT);
    if (limit > CU_LIMIT_MALLOC_HEAP_SIZE)
        return leave(CUDA_ERROR_UNSUPPORTED_LIMIT);
    context_current()->limits[limit] = value;
    return leave(CUDA_SUCCESS);
}

EXPORT CUresult cuCtxGetLimit(size_t *pvalue, CUlimit limit)
{
    ENTER(NEEDS_CONTEXT);
    if (limit > CU_LIMIT_MALLOC_HEAP_SIZE)
        return leave(CUDA_ERROR_UNSUPPORTED_LIMIT);
    *pvalue = context_current()->limits[limit];
    return leave(CUDA_SUCCESS);
}
