/* Contexts, and each thread's stack of current ones. */
#include "remote/client/driver/client.h"

#include <stdlib.h>

enum { MOST_PUSHED = 64 };

_Atomic(CUcontext) contexts;

/* It guards opening and closing, and the primary contexts. */
static pthread_mutex_t life_lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    CUcontext context;
    int retained;
    unsigned flags;
} primaries[MOST_SERVERS * MOST_GPUS];

static _Thread_local struct {
    CUcontext items[MOST_PUSHED];
    int depth;
} stack;

CUresult current(CUcontext *context)
{
    if (!stack.depth) {
        TRY(check_device(0));
        return CUDA_ERROR_INVALID_CONTEXT;
    }
    *context = stack.items[stack.depth - 1];
    return (*context)->id ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

/* Only the forking thread lives on, so the locks start afresh. */
void contexts_disown(void)
{
    stack.depth = 0;
    for (CUcontext context = contexts; context; context = context->next) {
        if (context->link.channel)
            channel_disown(context->link.channel);
        context->link = (struct link){0};
        link_init(&context->link);
        context->id = 0;
    }
}

static CUresult unlock(CUresult result)
{
    pthread_mutex_unlock(&life_lock);
    return result;
}

/* It makes the context, if `*context` is null. */
static CUresult open_context(CUcontext *context, CUdevice device, unsigned flags)
{
    static uint64_t opened;
    if (!*context) {
        if (!(*context = calloc(1, sizeof **context)))
            return CUDA_ERROR_OUT_OF_MEMORY;
        link_init(&(*context)->link);
        pthread_mutex_init(&(*context)->objects_lock, NULL);
        (*context)->device = device;
        (*context)->next = contexts;
        contexts = *context;
    }
    if ((*context)->id)
        return CUDA_SUCCESS;
    TRY(device_connect(device, &(*context)->link));
    (*context)->flags = flags;
    (*context)->id = ++opened;
    return CUDA_SUCCESS;
}

/* The wait brings home the last downloads and what kernels have printed. */
static void close_context(CUcontext context)
{
    if (!context || !context->id)
        return;
    link_wait(&context->link, WAIT_CONTEXT, 0, false);
    context->id = 0;
    link_close(&context->link);
    objects_forget_all(context);
    addresses_forget(context);
}

EXPORT CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    TRY(check_device(dev));
    REQUIRE(pctx);
    pthread_mutex_lock(&life_lock);
    CUresult error = open_context(&primaries[dev].context, dev, primaries[dev].flags);
    if (!error) {
        primaries[dev].retained++;
        *pctx = primaries[dev].context;
    }
    return unlock(error);
}

EXPORT CUresult cuDevicePrimaryCtxRelease(CUdevice dev)
{
    TRY(check_device(dev));
    pthread_mutex_lock(&life_lock);
    if (!primaries[dev].retained)
        return unlock(CUDA_ERROR_INVALID_CONTEXT);
    if (!--primaries[dev].retained)
        close_context(primaries[dev].context);
    return unlock(CUDA_SUCCESS);
}

EXPORT CUresult cuDevicePrimaryCtxReset(CUdevice dev)
{
    TRY(check_device(dev));
    pthread_mutex_lock(&life_lock);
    close_context(primaries[dev].context);
    return unlock(CUDA_SUCCESS);
}

/* The flags say how to wait, which is a hint. Mapping is refused when memory is asked for. */
EXPORT CUresult cuDevicePrimaryCtxSetFlags(CUdevice dev, unsigned flags)
{
    TRY(check_device(dev));
    REQUIRE(!(flags & ~CU_CTX_FLAGS_MASK));
    pthread_mutex_lock(&life_lock);
    primaries[dev].flags = flags;
    return unlock(CUDA_SUCCESS);
}

EXPORT CUresult cuDevicePrimaryCtxGetState(CUdevice dev, unsigned *flags, int *active)
{
    TRY(check_device(dev));
    REQUIRE(flags && active);
    pthread_mutex_lock(&life_lock);
    *flags = primaries[dev].flags;
    *active = primaries[dev].context && primaries[dev].context->id;
    return unlock(CUDA_SUCCESS);
}

/* Programs built with CUDA 12 or older call this form. */
EXPORT CUresult cuCtxCreate_v2(CUcontext *pctx, unsigned flags, CUdevice dev)
{
    TRY(check_device(dev));
    REQUIRE(pctx && stack.depth < MOST_PUSHED);
    CUcontext context = NULL;
    pthread_mutex_lock(&life_lock);
    TRY(unlock(open_context(&context, dev, flags)));
    return cuCtxPushCurrent(*pctx = context);
}

EXPORT CUresult cuCtxCreate(CUcontext *pctx, CUctxCreateParams *ctxCreateParams, unsigned flags,
                            CUdevice dev)
{
    if (ctxCreateParams && (ctxCreateParams->execAffinityParams || ctxCreateParams->cigParams))
        return refuse("cuCtxCreate with parameters");
    return cuCtxCreate_v2(pctx, flags, dev);
}

static CUresult check_context(CUcontext wanted)
{
    TRY(check_device(0));
    for (CUcontext context = contexts; context; context = context->next)
        if (context == wanted)
            return CUDA_SUCCESS;
    return CUDA_ERROR_INVALID_CONTEXT;
}

EXPORT CUresult cuCtxDestroy(CUcontext ctx)
{
    TRY(check_context(ctx));
    pthread_mutex_lock(&life_lock);
    if (!ctx->id || ctx == primaries[ctx->device].context)
        return unlock(CUDA_ERROR_INVALID_CONTEXT);
    close_context(ctx);
    stack.depth -= stack.depth && stack.items[stack.depth - 1] == ctx;
    return unlock(CUDA_SUCCESS);
}

EXPORT CUresult cuCtxPushCurrent(CUcontext ctx)
{
    TRY(check_context(ctx));
    REQUIRE(stack.depth < MOST_PUSHED);
    stack.items[stack.depth++] = ctx;
    return CUDA_SUCCESS;
}

EXPORT CUresult cuCtxPopCurrent(CUcontext *pctx)
{
    if (!stack.depth)
        return CUDA_ERROR_INVALID_CONTEXT;
    stack.depth--;
    if (pctx)
        *pctx = stack.items[stack.depth];
    return CUDA_SUCCESS;
}

EXPORT CUresult cuCtxSetCurrent(CUcontext ctx)
{
    TRY(ctx ? check_context(ctx) : check_device(0));
    stack.depth -= stack.depth > 0;
    return ctx ? cuCtxPushCurrent(ctx) : CUDA_SUCCESS;
}

EXPORT CUresult cuCtxGetCurrent(CUcontext *pctx)
{
    TRY(check_device(0));
    REQUIRE(pctx);
    *pctx = stack.depth ? stack.items[stack.depth - 1] : NULL;
    return CUDA_SUCCESS;
}

/* Null stands for the current one. */
static CUresult resolve(CUcontext *context)
{
    if (!*context)
        return current(context);
    TRY(check_context(*context));
    return (*context)->id ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

EXPORT CUresult cuCtxGetDevice_v2(CUdevice *device, CUcontext ctx)
{
    TRY(resolve(&ctx));
    REQUIRE(device);
    *device = ctx->device;
    return CUDA_SUCCESS;
}

EXPORT CUresult cuCtxGetDevice(CUdevice *device)
{
    return cuCtxGetDevice_v2(device, NULL);
}

EXPORT CUresult cuCtxGetId(CUcontext ctx, unsigned long long *ctxId)
{
    TRY(resolve(&ctx));
    REQUIRE(ctxId);
    *ctxId = ctx->id;
    return CUDA_SUCCESS;
}

EXPORT CUresult cuCtxGetFlags(unsigned *flags)
{
    CUcontext context;
    TRY(current(&context));
    REQUIRE(flags);
    *flags = context->flags;
    return CUDA_SUCCESS;
}

EXPORT CUresult cuCtxSynchronize_v2(CUcontext ctx)
{
    TRY(resolve(&ctx));
    return link_wait(&ctx->link, WAIT_CONTEXT, 0, false);
}

EXPORT CUresult cuCtxSynchronize(void)
{
    return cuCtxSynchronize_v2(NULL);
}

EXPORT CUresult cuCtxSetLimit(CUlimit limit, size_t value)
{
    CUcontext context;
    TRY(current(&context));
    return CALL(&context->link, limit, NULL, limit, true, value);
}

EXPORT CUresult cuCtxGetLimit(size_t *pvalue, CUlimit limit)
{
    CUcontext context;
    struct cargo cargo = {0};
    TRY(current(&context));
    REQUIRE(pvalue);
    TRY(CALL(&context->link, limit, &cargo, limit, false, 0));
    *pvalue = cargo.answer.values[0];
    return CUDA_SUCCESS;
}

EXPORT CUresult cuCtxGetStreamPriorityRange(int *leastPriority, int *greatestPriority)
{
    CUcontext context;
    struct cargo cargo = {0};
    TRY(current(&context));
    TRY(CALL(&context->link, priorities, &cargo, 0));
    if (leastPriority)
        *leastPriority = (int)cargo.answer.values[0];
    if (greatestPriority)
        *greatestPriority = (int)cargo.answer.values[1];
    return CUDA_SUCCESS;
}

EXPORT CUresult cuCtxEnablePeerAccess(CUcontext peerContext, unsigned Flags)
{
    TRY(check_context(peerContext));
    return Flags ? CUDA_ERROR_INVALID_VALUE : CUDA_ERROR_PEER_ACCESS_UNSUPPORTED;
}
