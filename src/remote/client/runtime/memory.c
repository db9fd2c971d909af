/* Allocates memory, and tells what a pointer is. */
#include "remote/client/runtime/runtime.h"

/* Unlike the driver, the runtime gives null for 0 bytes. */
EXPORT cudaError_t cudaMalloc(void **devPtr, size_t size)
{
    CUdeviceptr address = 0;
    TRY(enter());
    REQUIRE(devPtr);
    CUresult error = size ? cuMemAlloc(&address, size) : CUDA_SUCCESS;
    *devPtr = pointer_at((int64_t)address);
    return noted(error);
}

EXPORT cudaError_t cudaMallocPitch(void **devPtr, size_t *pitch, size_t width, size_t height)
{
    CUdeviceptr address = 0;
    TRY(enter());
    REQUIRE(devPtr && pitch);
    *pitch = 0;
    if (width && height)
        TRY(cuMemAllocPitch(&address, pitch, width, height, 4));
    *devPtr = pointer_at((int64_t)address);
    return cudaSuccess;
}

EXPORT cudaError_t cudaMalloc3D(struct cudaPitchedPtr *pitchedDevPtr, struct cudaExtent extent)
{
    size_t rows;
    REQUIRE(pitchedDevPtr && !__builtin_mul_overflow(extent.height, extent.depth, &rows));
    *pitchedDevPtr = (struct cudaPitchedPtr){.xsize = extent.width, .ysize = extent.height};
    return cudaMallocPitch(&pitchedDevPtr->ptr, &pitchedDevPtr->pitch, extent.width, rows);
}

EXPORT cudaError_t cudaHostAlloc(void **pHost, size_t size, unsigned flags)
{
    TRY(cuInit(0));
    REQUIRE(pHost);
    *pHost = NULL;
    return noted(size ? cuMemHostAlloc(pHost, size, flags) : CUDA_SUCCESS);
}

EXPORT cudaError_t cudaMallocHost(void **ptr, size_t size)
{
    return cudaHostAlloc(ptr, size, cudaHostAllocDefault);
}

EXPORT cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes,
                                            const void *ptr)
{
    unsigned type;
    TRY(cuInit(0));
    REQUIRE(attributes);
    *attributes = (struct cudaPointerAttributes){.type = cudaMemoryTypeUnregistered,
                                                 .device = cudaInvalidDeviceId,
                                                 .hostPointer = (void *)ptr};
    if (cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, on_device(ptr)))
        return cudaSuccess;
    attributes->type = cudaMemoryTypeHost;
    if (type == CU_MEMORYTYPE_DEVICE)
        *attributes = (struct cudaPointerAttributes){.type = cudaMemoryTypeDevice,
                                                     .devicePointer = (void *)ptr};
    return noted(cuPointerGetAttribute(&attributes->device, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                       on_device(ptr)));
}

// clang-format off
FORWARD(cudaFree, cuMemFree(on_device(devPtr)), void *devPtr)
FORWARD(cudaFreeHost, cuMemFreeHost(ptr), void *ptr)
FORWARD(cudaHostRegister, cuMemHostRegister(ptr, size, flags), void *ptr, size_t size, unsigned flags)
FORWARD(cudaHostUnregister, cuMemHostUnregister(ptr), void *ptr)
FORWARD(cudaMemGetInfo, cuMemGetInfo(free, total), size_t *free, size_t *total)
// clang-format on
