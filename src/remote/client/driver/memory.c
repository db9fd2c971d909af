/* Allocates memory on the device and on the host. "Pinned" memory is ordinary memory here; what
 * it keeps is that downloads into it are asynchronous. */
#include "remote/client/driver/client.h"

#include <stdlib.h>
#include <unistd.h>

enum { MOST_TRIES = 1024, PITCH_BYTES = 512 };

static void release_all(CUcontext context, const uint64_t *addresses, int *count)
{
    while (*count)
        CALL(&context->link, release, NULL, addresses[--*count]);
}

/* An address that is taken here is held for a while, so that the next is another. */
EXPORT CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
    CUcontext context;
    TRY(current(&context));
    REQUIRE(dptr && bytesize);
    uint64_t held[MOST_TRIES];
    int count = 0;
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        struct cargo cargo = {0};
        CUresult error = CALL(&context->link, allocate, &cargo, bytesize);
        bool was_holding = count;
        if (!error && !allocation_add(context, cargo.answer.values[0], bytesize)) {
            held[count++] = cargo.answer.values[0];
            continue;
        }
        release_all(context, held, &count);
        if (!error)
            *dptr = cargo.answer.values[0];
        if (error != CUDA_ERROR_OUT_OF_MEMORY || !was_holding)
            return error;
    }
    release_all(context, held, &count);
    say("the GPU server offers only addresses that this program uses already");
    return CUDA_ERROR_OUT_OF_MEMORY;
}

EXPORT CUresult cuMemAllocPitch(CUdeviceptr *dptr, size_t *pPitch, size_t WidthInBytes,
                                size_t Height, unsigned ElementSizeBytes)
{
    size_t pitch = roundup(WidthInBytes, PITCH_BYTES), bytes;
    REQUIRE(pPitch && (ElementSizeBytes == 4 || ElementSizeBytes == 8 || ElementSizeBytes == 16));
    if (pitch < WidthInBytes || __builtin_mul_overflow(pitch, Height, &bytes))
        return CUDA_ERROR_OUT_OF_MEMORY;
    *pPitch = pitch;
    return cuMemAlloc(dptr, bytes);
}

/* It is forgotten first, since another thread may be given the address as soon as it is free. */
EXPORT CUresult cuMemFree(CUdeviceptr dptr)
{
    struct range range;
    if (!dptr)
        return check_device(0);
    CUcontext context = device_memory_at(dptr, 1, &range);
    REQUIRE(context && range.start == dptr && !range.owner);
    allocation_remove(context, dptr);
    return CALL(&context->link, release, NULL, dptr);
}

EXPORT CUresult cuMemGetInfo(size_t *free, size_t *total)
{
    CUcontext context;
    struct cargo cargo = {0};
    TRY(current(&context));
    TRY(CALL(&context->link, memory_info, &cargo, 0));
    if (free)
        *free = cargo.answer.values[0];
    if (total)
        *total = cargo.answer.values[1];
    return CUDA_SUCCESS;
}

EXPORT CUresult cuMemGetAddressRange(CUdeviceptr *pbase, size_t *psize, CUdeviceptr dptr)
{
    struct range range;
    if (!device_memory_at(dptr, 1, &range))
        return CUDA_ERROR_NOT_FOUND;
    if (pbase)
        *pbase = range.start;
    if (psize)
        *psize = range.bytes;
    return CUDA_SUCCESS;
}

EXPORT CUresult cuMemHostAlloc(void **pp, size_t bytesize, unsigned Flags)
{
    TRY(check_device(0));
    if (Flags & CU_MEMHOSTALLOC_DEVICEMAP)
        return refuse("mapped host memory");
    REQUIRE(pp && bytesize &&
            !(Flags & ~(CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_WRITECOMBINED)));
    if (posix_memalign(pp, getpagesize(), bytesize))
        return CUDA_ERROR_OUT_OF_MEMORY;
    if (pinned_add((uintptr_t)*pp, bytesize, PINNED_BY_US))
        return CUDA_SUCCESS;
    free(*pp);
    return CUDA_ERROR_OUT_OF_MEMORY;
}

EXPORT CUresult cuMemAllocHost(void **pp, size_t bytesize)
{
    return cuMemHostAlloc(pp, bytesize, 0);
}

EXPORT CUresult cuMemHostRegister(void *p, size_t bytesize, unsigned Flags)
{
    TRY(check_device(0));
    if (Flags & CU_MEMHOSTREGISTER_DEVICEMAP)
        return refuse("mapped host memory");
    REQUIRE(p && bytesize);
    return pinned_add((uintptr_t)p, bytesize, PINNED_BY_PROGRAM)
               ? CUDA_SUCCESS
               : CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
}

/* A download that is still on its way would land in memory that has been freed. */
static bool unpin(void *start, enum pinning how, CUresult *error)
{
    struct range range;
    if (!is_pinned((uintptr_t)start, &range))
        return false;
    *error = host_settle(range.start, range.bytes);
    return pinned_remove((uintptr_t)start, how);
}

EXPORT CUresult cuMemFreeHost(void *p)
{
    CUresult error = CUDA_SUCCESS;
    REQUIRE(!p || unpin(p, PINNED_BY_US, &error));
    free(p);
    return error;
}

EXPORT CUresult cuMemHostUnregister(void *p)
{
    CUresult error;
    return unpin(p, PINNED_BY_PROGRAM, &error) ? error : CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;
}

EXPORT CUresult cuPointerGetAttribute(void *data, CUpointer_attribute attribute, CUdeviceptr ptr)
{
    struct range range;
    CUcontext owner = device_memory_at(ptr, 1, &range), context = owner;
    REQUIRE(data && (owner || is_pinned(ptr, &range)));
    if (!owner)
        current(&context);
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
        *(CUcontext *)data = context;
        return CUDA_SUCCESS;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        *(int *)data = context ? context->device : 0;
        return CUDA_SUCCESS;
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        *(unsigned *)data = owner ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
        return CUDA_SUCCESS;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
        *(bool *)data = false;
        return CUDA_SUCCESS;
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
        REQUIRE(!owner == (attribute == CU_POINTER_ATTRIBUTE_HOST_POINTER));
        *(CUdeviceptr *)data = ptr;
        return CUDA_SUCCESS;
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
        *(CUdeviceptr *)data = range.start;
        return CUDA_SUCCESS;
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
        *(size_t *)data = range.bytes;
        return CUDA_SUCCESS;
    default:
        return refuse("this attribute of a pointer");
    }
}
