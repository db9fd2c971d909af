/* What a device says of itself. */
#include "driver/driver.h"

#include <stdio.h>

#define ATTRIBUTE(name, value) {CU_DEVICE_ATTRIBUTE_##name, value}

static const struct {
    CUdevice_attribute attribute;
    int value;
} ATTRIBUTES[] = {
    ATTRIBUTE(COMPUTE_CAPABILITY_MAJOR, 9),
    ATTRIBUTE(COMPUTE_CAPABILITY_MINOR, 0),
    ATTRIBUTE(MULTIPROCESSOR_COUNT, 2),
    ATTRIBUTE(MAX_THREADS_PER_MULTIPROCESSOR, 2048),
    ATTRIBUTE(MAX_BLOCKS_PER_MULTIPROCESSOR, 32),
    ATTRIBUTE(MAX_THREADS_PER_BLOCK, MOST_BLOCK_THREADS),
    ATTRIBUTE(MAX_BLOCK_DIM_X, MOST_BLOCK_THREADS),
    ATTRIBUTE(MAX_BLOCK_DIM_Y, MOST_BLOCK_THREADS),
    ATTRIBUTE(MAX_BLOCK_DIM_Z, MOST_BLOCK_DEPTH),
    ATTRIBUTE(MAX_GRID_DIM_X, MOST_GRID_WIDTH),
    ATTRIBUTE(MAX_GRID_DIM_Y, MOST_GRID_HEIGHT),
    ATTRIBUTE(MAX_GRID_DIM_Z, MOST_GRID_HEIGHT),
    ATTRIBUTE(MAX_SHARED_MEMORY_PER_BLOCK, MOST_BLOCK_SHARED_BYTES),
    ATTRIBUTE(MAX_REGISTERS_PER_BLOCK, 65536),
    ATTRIBUTE(TOTAL_CONSTANT_MEMORY, 65536),
    ATTRIBUTE(WARP_SIZE, WARP_SIZE),
    ATTRIBUTE(MAX_PITCH, MOST_PITCH),
    ATTRIBUTE(CLOCK_RATE, 1000000),
    ATTRIBUTE(ASYNC_ENGINE_COUNT, 2),
    ATTRIBUTE(GPU_OVERLAP, 1),
    ATTRIBUTE(CONCURRENT_KERNELS, 1),
    ATTRIBUTE(UNIFIED_ADDRESSING, 1),
    ATTRIBUTE(CAN_MAP_HOST_MEMORY, 1),
};

CUresult check_device(CUdevice device)
{
    note_device(device);
    return device >= 0 && device < options.device_count ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

static CUresult check_question(const void *answer, CUdevice device)
{
    return answer ? check_device(device) : CUDA_ERROR_INVALID_VALUE;
}

/* Zero says "no" to every feature that is not listed. */
static int attribute_of(CUdevice device, CUdevice_attribute attribute)
{
    if (attribute == CU_DEVICE_ATTRIBUTE_PCI_BUS_ID)
        return 1 + options.physical[device];
    for (int i = 0; i < COUNT(ATTRIBUTES); i++)
        if (ATTRIBUTES[i].attribute == attribute)
            return ATTRIBUTES[i].value;
    return 0;
}

EXPORT CUresult cuDeviceGetCount(int *count)
{
    ENTER(NEEDS_INIT);
    if (!count)
        return leave(CUDA_ERROR_INVALID_VALUE);
    *count = options.device_count;
    return leave(CUDA_SUCCESS);
}

EXPORT CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    ENTER(NEEDS_INIT);
    CUresult error = check_question(device, ordinal);
    if (!error)
        *device = ordinal;
    return leave(error);
}

EXPORT CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
    ENTER(NEEDS_INIT);
    CUresult error = check_question(len > 0 ? name : NULL, dev);
    if (!error)
        snprintf(name, len, "Software GPU %d", options.physical[dev]);
    return leave(error);
}

EXPORT CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice dev)
{
    ENTER(NEEDS_INIT);
    CUresult error = check_question(uuid, dev);
    if (!error)
        device_uuid(options.physical[dev], uuid);
    return leave(error);
}

EXPORT CUresult cuDeviceTotalMem(size_t *bytes, CUdevice dev)
{
    ENTER(NEEDS_INIT);
    CUresult error = check_question(bytes, dev);
    if (!error)
        *bytes = options.memory_bytes;
    return leave(error);
}

EXPORT CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    ENTER(NEEDS_INIT);
    CUresult error =
        check_question(attrib > 0 && attrib < CU_DEVICE_ATTRIBUTE_MAX ? pi : NULL, dev);
    if (!error)
        *pi = attribute_of(dev, attrib);
    return leave(error);
}

EXPORT CUresult cuDeviceCanAccessPeer(int *canAccessPeer, CUdevice dev, CUdevice peerDev)
{
    ENTER(NEEDS_INIT);
    CUresult error = check_device(peerDev);
    if (!error && !(error = check_question(canAccessPeer, dev)))
        *canAccessPeer = options.peer_access && dev != peerDev;
    return leave(error);
}
