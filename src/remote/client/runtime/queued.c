/* The entry points that take a stream, or imply the default one. This file is compiled twice: the
 * second time the headers give them, and the driver's calls in them, their per-thread names. */
#include "remote/client/runtime/runtime.h"

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define NVCC_LAUNCH __cudaLaunchKernel_ptsz
#define USUAL_ENTRY_POINTS cudaEnablePerThreadDefaultStream
#else
#define NVCC_LAUNCH __cudaLaunchKernel
#define USUAL_ENTRY_POINTS cudaEnableLegacyStream
#endif

/* What is called the host's memory may be the device's, as CUDA allows with unified addresses. */
static cudaError_t transfer(const struct cudaMemcpy3DParms *box, cudaStream_t stream, bool blocks)
{
    TRY(enter());
    REQUIRE(box && !box->srcArray && !box->dstArray);
    TRY(box->kind <= cudaMemcpyDefault ? cudaSuccess : cudaErrorInvalidMemcpyDirection);
    TRY(box->extent.width <= MIN(box->srcPtr.pitch, box->dstPtr.pitch)
            ? cudaSuccess
            : cudaErrorInvalidPitchValue);
    bool is_within = box->kind == cudaMemcpyDeviceToDevice;
#define SIDE(side, is_device)                                                                      \
    .side##MemoryType = (is_device) ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_UNIFIED,                \
    .side##Device = on_device(box->side##Ptr.ptr), .side##Pitch = box->side##Ptr.pitch,            \
    .side##Height = box->side##Ptr.ysize, .side##XInBytes = box->side##Pos.x,                      \
    .side##Y = box->side##Pos.y, .side##Z = box->side##Pos.z
    CUDA_MEMCPY3D copy = {SIDE(src, is_within || box->kind == cudaMemcpyDeviceToHost),
                          SIDE(dst, is_within || box->kind == cudaMemcpyHostToDevice),
                          .WidthInBytes = box->extent.width, .Height = box->extent.height,
                          .Depth = box->extent.depth};
    return noted(blocks ? cuMemcpy3D(&copy) : cuMemcpy3DAsync(&copy, stream));
}

#define ROWS(to, to_pitch, from, from_pitch, width, height, direction)                             \
    &(struct cudaMemcpy3DParms)                                                                    \
    {                                                                                              \
        .srcPtr = {(void *)(from), from_pitch, width, height},                                     \
        .dstPtr = {to, to_pitch, width, height}, .extent = {width, height, 1}, .kind = (direction) \
    }
#define LINE(to, from, direction) ROWS(to, count, from, count, count, 1, direction)

static cudaError_t transfer_symbol(const void *symbol, void *other, size_t count, size_t offset,
                                   enum cudaMemcpyKind kind, bool writes, cudaStream_t stream,
                                   bool blocks)
{
    CUdeviceptr address;
    size_t bytes;
    TRY(find_variable(symbol, &address, &bytes));
    REQUIRE(offset <= bytes && count <= bytes - offset);
    if (kind == cudaMemcpyHostToHost ||
        kind == (writes ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice))
        return noted(cudaErrorInvalidMemcpyDirection);
    void *own = pointer_at((int64_t)(address + offset));
    return transfer(LINE(writes ? own : other, writes ? other : own, kind), stream, blocks);
}

/* A fill never blocks. */
static cudaError_t fill(struct cudaPitchedPtr to, int value, struct cudaExtent extent,
                        cudaStream_t stream, bool blocks)
{
    (void)blocks;
    TRY(enter());
    for (size_t slice = 0; slice < extent.depth; slice++)
        TRY(cuMemsetD2D8Async(on_device(to.ptr) + slice * to.pitch * to.ysize, to.pitch, value,
                              extent.width, extent.height, stream));
    return cudaSuccess;
}

/* Defines a call in the default stream, and its twin that takes a stream. */
#define UNPACK(...) __VA_ARGS__
#define TWINS(name, function, arguments, ...)                                                      \
    EXPORT cudaError_t name(__VA_ARGS__)                                                           \
    {                                                                                              \
        return function(UNPACK arguments, NULL, true);                                             \
    }                                                                                              \
    EXPORT cudaError_t name##Async(__VA_ARGS__, cudaStream_t stream)                               \
    {                                                                                              \
        return function(UNPACK arguments, stream, false);                                          \
    }

// clang-format off
TWINS(cudaMemcpy, transfer, (LINE(dst, src, kind)),
      void *dst, const void *src, size_t count, enum cudaMemcpyKind kind)
TWINS(cudaMemcpy2D, transfer, (ROWS(dst, dpitch, src, spitch, width, height, kind)),
      void *dst, size_t dpitch, const void *src, size_t spitch, size_t width, size_t height,
      enum cudaMemcpyKind kind)
TWINS(cudaMemcpy3D, transfer, (p), const struct cudaMemcpy3DParms *p)
TWINS(cudaMemcpyToSymbol, transfer_symbol, (symbol, (void *)src, count, offset, kind, true),
      const void *symbol, const void *src, size_t count, size_t offset, enum cudaMemcpyKind kind)
TWINS(cudaMemcpyFromSymbol, transfer_symbol, (symbol, dst, count, offset, kind, false),
      void *dst, const void *symbol, size_t count, size_t offset, enum cudaMemcpyKind kind)
TWINS(cudaMemset, fill,
      ((struct cudaPitchedPtr){.ptr = devPtr}, value, (struct cudaExtent){count, 1, 1}),
      void *devPtr, int value, size_t count)
TWINS(cudaMemset2D, fill, ((struct cudaPitchedPtr){.ptr = devPtr, .pitch = pitch}, value,
                           (struct cudaExtent){width, height, 1}),
      void *devPtr, size_t pitch, int value, size_t width, size_t height)
TWINS(cudaMemset3D, fill, (pitchedDevPtr, value, extent),
      struct cudaPitchedPtr pitchedDevPtr, int value, struct cudaExtent extent)

FORWARD(cudaFreeAsync, cuMemFreeAsync(on_device(devPtr), hStream),
        void *devPtr, cudaStream_t hStream)
FORWARD(cudaStreamSynchronize, cuStreamSynchronize(stream), cudaStream_t stream)
FORWARD(cudaStreamQuery, cuStreamQuery(stream), cudaStream_t stream)
FORWARD(cudaStreamWaitEvent, cuStreamWaitEvent(stream, event, flags),
        cudaStream_t stream, cudaEvent_t event, unsigned flags)
FORWARD(cudaStreamGetFlags, cuStreamGetFlags(hStream, flags), cudaStream_t hStream, unsigned *flags)
FORWARD(cudaStreamGetPriority, cuStreamGetPriority(hStream, priority),
        cudaStream_t hStream, int *priority)
FORWARD(cudaStreamIsCapturing, cuStreamIsCapturing(stream, (CUstreamCaptureStatus *)pCaptureStatus),
        cudaStream_t stream, enum cudaStreamCaptureStatus *pCaptureStatus)
FORWARD(cudaLaunchHostFunc, cuLaunchHostFunc(stream, fn, userData),
        cudaStream_t stream, cudaHostFn_t fn, void *userData)
FORWARD(cudaEventRecord, cuEventRecord(event, stream), cudaEvent_t event, cudaStream_t stream)
FORWARD(cudaEventRecordWithFlags, cuEventRecordWithFlags(event, stream, flags),
        cudaEvent_t event, cudaStream_t stream, unsigned flags)
FORWARD(cudaGetDriverEntryPointByVersion,
        cuGetProcAddress(symbol, funcPtr, (int)cudaVersion, flags ? flags : USUAL_ENTRY_POINTS,
                         (CUdriverProcAddressQueryResult *)driverStatus),
        const char *symbol, void **funcPtr, unsigned cudaVersion, unsigned long long flags,
        enum cudaDriverEntryPointQueryResult *driverStatus)
// clang-format on

#ifndef CUDA_API_PER_THREAD_DEFAULT_STREAM /* these have no per-thread form */
static cudaError_t transfer_peer(void *to, int to_device, const void *from, int from_device,
                                 size_t count, cudaStream_t stream, bool blocks)
{
    CUdevice device;
    TRY(enter());
    TRY(cuDeviceGet(&device, to_device));
    TRY(cuDeviceGet(&device, from_device));
    return transfer(LINE(to, from, cudaMemcpyDeviceToDevice), stream, blocks);
}

TWINS(cudaMemcpyPeer, transfer_peer, (dst, dstDevice, src, srcDevice, count), void *dst,
      int dstDevice, const void *src, int srcDevice, size_t count)
#endif

EXPORT cudaError_t cudaMallocAsync(void **devPtr, size_t size, cudaStream_t hStream)
{
    CUdeviceptr address = 0;
    TRY(enter());
    REQUIRE(devPtr);
    if (size)
        TRY(cuMemAllocAsync(&address, size, hStream));
    *devPtr = pointer_at((int64_t)address);
    return cudaSuccess;
}

EXPORT cudaError_t cudaStreamGetDevice(cudaStream_t hStream, int *device)
{
    CUcontext context;
    TRY(enter());
    TRY(cuStreamGetCtx(hStream, &context));
    return noted(cuCtxGetDevice_v2(device, context));
}

EXPORT cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback,
                                         void *userData, unsigned flags)
{
    TRY(enter());
    REQUIRE(callback && !flags);
    callback(stream, (cudaError_t)cuStreamSynchronize(stream), userData);
    return cudaSuccess;
}

_Static_assert(sizeof(cudaLaunchAttribute) == sizeof(CUlaunchAttribute), "they are passed as is");

EXPORT cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *func,
                                       void **args)
{
    CUfunction function;
    REQUIRE(config && config->dynamicSmemBytes <= UINT32_MAX);
    TRY(find_function(func, &function));
    const dim3 *grid = &config->gridDim, *block = &config->blockDim;
    CUlaunchConfig same = {grid->x,
                           grid->y,
                           grid->z,
                           block->x,
                           block->y,
                           block->z,
                           config->dynamicSmemBytes,
                           config->stream,
                           (CUlaunchAttribute *)config->attrs,
                           config->numAttrs};
    int error = cuLaunchKernelEx(&same, function, args, NULL);
    return noted(error == cudaErrorInvalidValue ? cudaErrorInvalidConfiguration : error);
}

EXPORT cudaError_t cudaLaunchKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args,
                                    size_t sharedMem, cudaStream_t stream)
{
    return cudaLaunchKernelExC(&(cudaLaunchConfig_t){gridDim, blockDim, sharedMem, stream, NULL, 0},
                               func, args);
}

EXPORT cudaError_t cudaLaunchCooperativeKernel(const void *func, dim3 gridDim, dim3 blockDim,
                                               void **args, size_t sharedMem, cudaStream_t stream)
{
    cudaLaunchAttribute together = {.id = cudaLaunchAttributeCooperative, .val.cooperative = 1};
    return cudaLaunchKernelExC(
        &(cudaLaunchConfig_t){gridDim, blockDim, sharedMem, stream, &together, 1}, func, args);
}

/* What nvcc makes of <<<...>>>. */
EXPORT cudaError_t NVCC_LAUNCH(cudaKernel_t kernel, dim3 grid, dim3 block, void **arguments,
                               size_t shared_bytes, cudaStream_t stream)
{
    return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}
