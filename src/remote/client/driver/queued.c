/* The entry points that take a stream, or imply the default one. This file is compiled twice: the
 * second time cuda.h gives them the names under which each thread has its own default stream. */
#include "remote/client/driver/client.h"

static CUstream meant(CUstream stream)
{
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    return stream ? stream : CU_STREAM_PER_THREAD;
#else
    return stream;
#endif
}

#define HOST(pointer) ((struct place){.type = CU_MEMORYTYPE_HOST, .address = (uintptr_t)(pointer)})
#define DEVICE(pointer) ((struct place){.type = CU_MEMORYTYPE_DEVICE, .address = (pointer)})
#define EITHER(pointer) ((struct place){.type = CU_MEMORYTYPE_UNIFIED, .address = (pointer)})
#define LINE(to, from) ((struct box){to, from, ByteCount, 1, 1})

/* The descriptors are different types whose fields have the same names. */
#define PLACE(copy, side, z, height)                                                               \
    {(copy)->side##MemoryType,                                                                     \
     ((copy)->side##MemoryType == CU_MEMORYTYPE_HOST ? (uintptr_t)(copy)->side##Host               \
                                                     : (copy)->side##Device) +                     \
         ((z) * (height) + (copy)->side##Y) * (copy)->side##Pitch + (copy)->side##XInBytes,        \
     (copy)->side##Pitch, height}
#define FLAT(copy)                                                                                 \
    ((struct box){PLACE(copy, dst, 0UL, 0UL), PLACE(copy, src, 0UL, 0UL), (copy)->WidthInBytes,    \
                  (copy)->Height, 1})
#define SOLID(copy)                                                                                \
    ((struct box){PLACE(copy, dst, (copy)->dstZ, (copy)->dstHeight),                               \
                  PLACE(copy, src, (copy)->srcZ, (copy)->srcHeight), (copy)->WidthInBytes,         \
                  (copy)->Height, (copy)->Depth})

/* Each of these defines a call that blocks, and its twin that takes a stream. */
#define COPY(name, is_valid, box, ...)                                                             \
    EXPORT CUresult name(__VA_ARGS__)                                                              \
    {                                                                                              \
        return (is_valid) ? copy_box(box, meant(NULL), true) : CUDA_ERROR_INVALID_VALUE;           \
    }                                                                                              \
    EXPORT CUresult name##Async(__VA_ARGS__, CUstream hStream)                                     \
    {                                                                                              \
        return (is_valid) ? copy_box(box, meant(hStream), false) : CUDA_ERROR_INVALID_VALUE;       \
    }
#define FILL(name, value, pitch, width, height, ...)                                               \
    EXPORT CUresult name##Async(CUdeviceptr dstDevice, __VA_ARGS__, CUstream hStream)              \
    {                                                                                              \
        return fill_rows((struct rows){dstDevice, pitch, width, height}, value, sizeof(value),     \
                         meant(hStream));                                                          \
    }                                                                                              \
    EXPORT CUresult name(CUdeviceptr dstDevice, __VA_ARGS__)                                       \
    {                                                                                              \
        return fill_rows((struct rows){dstDevice, pitch, width, height}, value, sizeof(value),     \
                         meant(NULL));                                                             \
    }

// clang-format off
COPY(cuMemcpy, true, LINE(EITHER(dst), EITHER(src)),
     CUdeviceptr dst, CUdeviceptr src, size_t ByteCount)
COPY(cuMemcpyHtoD, true, LINE(DEVICE(dstDevice), HOST(srcHost)),
     CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount)
COPY(cuMemcpyDtoH, true, LINE(HOST(dstHost), DEVICE(srcDevice)),
     void *dstHost, CUdeviceptr srcDevice, size_t ByteCount)
COPY(cuMemcpyDtoD, true, LINE(DEVICE(dstDevice), DEVICE(srcDevice)),
     CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount)
COPY(cuMemcpyPeer, dstContext && srcContext, LINE(DEVICE(dstDevice), DEVICE(srcDevice)),
     CUdeviceptr dstDevice, CUcontext dstContext, CUdeviceptr srcDevice, CUcontext srcContext,
     size_t ByteCount)
COPY(cuMemcpy2D, pCopy, FLAT(pCopy), const CUDA_MEMCPY2D *pCopy)
COPY(cuMemcpy3D, pCopy, SOLID(pCopy), const CUDA_MEMCPY3D *pCopy)
COPY(cuMemcpy3DPeer, pCopy, SOLID(pCopy), const CUDA_MEMCPY3D_PEER *pCopy)
FILL(cuMemsetD8, uc, 0, N, 1, unsigned char uc, size_t N)
FILL(cuMemsetD16, us, 0, N, 1, unsigned short us, size_t N)
FILL(cuMemsetD32, ui, 0, N, 1, unsigned ui, size_t N)
FILL(cuMemsetD2D8, uc, dstPitch, Width, Height,
     size_t dstPitch, unsigned char uc, size_t Width, size_t Height)
FILL(cuMemsetD2D16, us, dstPitch, Width, Height,
     size_t dstPitch, unsigned short us, size_t Width, size_t Height)
FILL(cuMemsetD2D32, ui, dstPitch, Width, Height,
     size_t dstPitch, unsigned ui, size_t Width, size_t Height)
// clang-format on

EXPORT CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D *pCopy)
{
    return cuMemcpy2D(pCopy);
}

/* Memory that is there at once is there in the stream's order too. Freeing waits for the device. */
EXPORT CUresult cuMemAllocAsync(CUdeviceptr *dptr, size_t bytesize, CUstream hStream)
{
    struct queue queue;
    TRY(queue_of(meant(hStream), &queue));
    TRY(cuCtxPushCurrent(queue.context));
    CUresult error = cuMemAlloc(dptr, bytesize);
    cuCtxPopCurrent(NULL);
    return error;
}

EXPORT CUresult cuMemFreeAsync(CUdeviceptr dptr, CUstream hStream)
{
    struct queue queue;
    TRY(queue_of(meant(hStream), &queue));
    return cuMemFree(dptr);
}

static CUresult wait_for(CUstream stream, bool only_asks)
{
    struct queue queue;
    TRY(queue_of(meant(stream), &queue));
    return queue_wait(queue, only_asks);
}

EXPORT CUresult cuStreamSynchronize(CUstream hStream)
{
    return wait_for(hStream, false);
}

EXPORT CUresult cuStreamQuery(CUstream hStream)
{
    return wait_for(hStream, true);
}

/* A host function runs on the caller's thread, once the stream has come to it. */
EXPORT CUresult cuLaunchHostFunc(CUstream hStream, CUhostFn fn, void *userData)
{
    REQUIRE(fn);
    TRY(wait_for(hStream, false));
    fn(userData);
    return CUDA_SUCCESS;
}

EXPORT CUresult cuStreamAddCallback(CUstream hStream, CUstreamCallback callback, void *userData,
                                    unsigned flags)
{
    REQUIRE(callback && !flags);
    callback(hStream, wait_for(hStream, false), userData);
    return CUDA_SUCCESS;
}

EXPORT CUresult cuStreamGetFlags(CUstream hStream, unsigned *flags)
{
    return stream_describe(meant(hStream), &(CUcontext){0}, flags, &(int){0});
}

EXPORT CUresult cuStreamGetPriority(CUstream hStream, int *priority)
{
    return stream_describe(meant(hStream), &(CUcontext){0}, &(unsigned){0}, priority);
}

EXPORT CUresult cuStreamGetCtx(CUstream hStream, CUcontext *pctx)
{
    return stream_describe(meant(hStream), pctx, &(unsigned){0}, &(int){0});
}

EXPORT CUresult cuStreamIsCapturing(CUstream hStream, CUstreamCaptureStatus *captureStatus)
{
    REQUIRE(captureStatus);
    *captureStatus = CU_STREAM_CAPTURE_STATUS_NONE;
    return cuStreamGetCtx(hStream, &(CUcontext){0});
}

EXPORT CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned Flags)
{
    return Flags ? CUDA_ERROR_INVALID_VALUE : event_follow(meant(hStream), hEvent);
}

EXPORT CUresult cuEventRecord(CUevent hEvent, CUstream hStream)
{
    return event_record(hEvent, meant(hStream));
}

EXPORT CUresult cuEventRecordWithFlags(CUevent hEvent, CUstream hStream, unsigned flags)
{
    return flags ? CUDA_ERROR_INVALID_VALUE : cuEventRecord(hEvent, hStream);
}

#define SHAPE(from, is_cooperative)                                                                \
    (struct launch_request)                                                                        \
    {                                                                                              \
        .grid = {from gridDimX, from gridDimY, from gridDimZ},                                     \
        .block = {from blockDimX, from blockDimY, from blockDimZ},                                 \
        .shared_bytes = from sharedMemBytes, .cooperative = (is_cooperative)                       \
    }

EXPORT CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY,
                               unsigned gridDimZ, unsigned blockDimX, unsigned blockDimY,
                               unsigned blockDimZ, unsigned sharedMemBytes, CUstream hStream,
                               void **kernelParams, void **extra)
{
    return launch(f, SHAPE(, false), meant(hStream), kernelParams, extra);
}

EXPORT CUresult cuLaunchCooperativeKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY,
                                          unsigned gridDimZ, unsigned blockDimX, unsigned blockDimY,
                                          unsigned blockDimZ, unsigned sharedMemBytes,
                                          CUstream hStream, void **kernelParams)
{
    return launch(f, SHAPE(, true), meant(hStream), kernelParams, NULL);
}

/* An attribute that only allows or hints at something is dropped. */
EXPORT CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction f, void **kernelParams,
                                 void **extra)
{
    bool is_cooperative = false;
    REQUIRE(config);
    for (unsigned i = 0; i < config->numAttrs; i++) {
        CUlaunchAttributeID id = config->attrs[i].id;
        if (id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
            is_cooperative = config->attrs[i].value.cooperative;
        else if (id != CU_LAUNCH_ATTRIBUTE_IGNORE && id != CU_LAUNCH_ATTRIBUTE_PRIORITY &&
                 id != CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW &&
                 id != CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION)
            return refuse("this attribute of a launch");
    }
    return launch(f, SHAPE(config->, is_cooperative), meant(config->hStream), kernelParams, extra);
}
