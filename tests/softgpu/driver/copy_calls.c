/* The driver's many copying calls, each put into the one form of copy.h. */
#include "driver/copy.h"

/* The descriptors are different types whose fields have the same names. */
#define PLACE_2D(box, side)                                                                        \
    .type = (box)->side##MemoryType, .host = (box)->side##Host, .device = (box)->side##Device,     \
    .x = (box)->side##XInBytes, .y = (box)->side##Y, .pitch = (box)->side##Pitch
#define PLACE_3D(box, side) PLACE_2D(box, side), .z = (box)->side##Z, .height = (box)->side##Height

static struct place on_host(const void *address)
{
    return (struct place){.type = CU_MEMORYTYPE_HOST, .host = address};
}

static struct place on_device(CUdeviceptr address, CUcontext context)
{
    return (struct place){.type = CU_MEMORYTYPE_DEVICE, .device = address, .context = context};
}

static CUresult copy_bytes(struct place to, struct place from, size_t bytes, CUstream stream,
                           bool blocks)
{
    return copy_start(&(struct copy){from, to, bytes, 1, 1}, stream, blocks);
}

EXPORT CUresult cuMemcpyHtoD(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount)
{
    ENTER(NEEDS_CONTEXT);
    return leave(copy_bytes(on_device(dstDevice, NULL), on_host(srcHost), ByteCount, NULL, true));
}

EXPORT CUresult cuMemcpyDtoH(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount)
{
    ENTER(NEEDS_CONTEXT);
    return leave(copy_bytes(on_host(dstHost), on_device(srcDevice, NULL), ByteCount, NULL, true));
}

EXPORT CUresult cuMemcpyDtoD(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount)
{
    ENTER(NEEDS_CONTEXT);
    return leave(
        copy_bytes(on_device(dstDevice, NULL), on_device(srcDevice, NULL), ByteCount, NULL, true));
}

EXPORT CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
                                  CUstream hStream)
{
    ENTER(NEEDS_CONTEXT);
    return leave(
        copy_bytes(on_device(dstDevice, NULL), on_host(srcHost), ByteCount, hStream, false));
}

EXPORT CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount,
                                  CUstream hStream)
{
    ENTER(NEEDS_CONTEXT);
    return leave(
        copy_bytes(on_host(dstHost), on_device(srcDevice, NULL), ByteCount, hStream, false));
}

EXPORT CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount,
                                  CUstream hStream)
{
    ENTER(NEEDS_CONTEXT);
    return leave(copy_bytes(on_device(dstDevice, NULL), on_device(srcDevice, NULL), ByteCount,
                            hStream, false));
}

static CUresult copy_between_contexts(const struct copy *copy, CUstream stream)
{
    if (!context_is_live(copy->from.context) || !context_is_live(copy->to.context))
        return MISUSE(CUDA_ERROR_INVALID_CONTEXT, "each side needs a retained context");
    return copy_start(copy, stream, false);
}

EXPORT CUresult cuMemcpyPeerAsync(CUdeviceptr dstDevice, CUcontext dstContext,
                                  CUdeviceptr srcDevice, CUcontext srcContext, size_t ByteCount,
                                  CUstream hStream)
{
    ENTER(NEEDS_CONTEXT);
    struct copy copy = {on_device(srcDevice, srcContext), on_device(dstDevice, dstContext),
                        ByteCount, 1, 1};
    return leave(copy_between_contexts(&copy, hStream));
}

EXPORT CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *pCopy, CUstream hStream)
{
    ENTER(NEEDS_CONTEXT);
    if (!pCopy)
        return leave(CUDA_ERROR_INVALID_VALUE);
    struct copy copy = {
        {PLACE_2D(pCopy, src)}, {PLACE_2D(pCopy, dst)}, pCopy->WidthInBytes, pCopy->Height, 1};
    return leave(copy_start(&copy, hStream, false));
}

EXPORT CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D *pCopy, CUstream hStream)
{
    ENTER(NEEDS_CONTEXT);
    if (!pCopy || pCopy->srcLOD || pCopy->dstLOD || pCopy->reserved0 || pCopy->reserved1)
        return leave(MISUSE(CUDA_ERROR_INVALID_VALUE, "LOD and reserved fields must be 0"));
    struct copy copy = {{PLACE_3D(pCopy, src)},
                        {PLACE_3D(pCopy, dst)},
                        pCopy->WidthInBytes,
                        pCopy->Height,
                        pCopy->Depth};
    return leave(copy_start(&copy, hStream, false));
}

EXPORT CUresult cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER *pCopy, CUstream hStream)
{
    ENTER(NEEDS_CONTEXT);
    if (!pCopy || pCopy->srcLOD || pCopy->dstLOD)
        return leave(MISUSE(CUDA_ERROR_INVALID_VALUE, "the LOD fields must be 0"));
    struct copy copy = {.from = {PLACE_3D(pCopy, src), .context = pCopy->srcContext},
                        .to = {PLACE_3D(pCopy, dst), .context = pCopy->dstContext},
                        .width = pCopy->WidthInBytes,
                        .height = pCopy->Height,
                        .depth = pCopy->Depth};
    return leave(copy_between_contexts(&copy, hStream));
}

#define FILLS(bits, T, value)                                                                      \
    EXPORT CUresult cuMemsetD##bits##Async(CUdeviceptr dstDevice, T value, size_t N,               \
                                           CUstream hStream)                                       \
    {                                                                                              \
        ENTER(NEEDS_CONTEXT);                                                                      \
        return leave(fill_start(on_device(dstDevice, NULL), value, sizeof(T), N, 1, hStream));     \
    }                                                                                              \
    EXPORT CUresult cuMemsetD2D##bits##Async(CUdeviceptr dstDevice, size_t dstPitch, T value,      \
                                             size_t Width, size_t Height, CUstream hStream)        \
    {                                                                                              \
        ENTER(NEEDS_CONTEXT);                                                                      \
        struct place to = {.type = CU_MEMORYTYPE_DEVICE, .device = dstDevice, .pitch = dstPitch};  \
        return leave(fill_start(to, value, sizeof(T), Width, Height, hStream));                    \
    }
FILLS(8, unsigned char, uc)
FILLS(16, unsigned short, us)
FILLS(32, unsigned, ui)
