/* The CUDA plug-in's table, on the driver API. A buffer is a device address. */
#include "backends/cuda/queue.h"
#include "base/common.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_DEVICES = 64 };

static int attribute(CUdevice device, CUdevice_attribute which)
{
    int value = 0;
    cuda.cuDeviceGetAttribute(&value, which, device);
    return value;
}

static unsigned long peers_of(CUdevice device, int count)
{
    unsigned long peers = 0;
    for (int i = 0; i < count; i++) {
        CUdevice other;
        int can = 0;
        if (cuda.cuDeviceGet(&other, i) == CUDA_SUCCESS && other != device &&
            cuda.cuDeviceCanAccessPeer(&can, device, other) == CUDA_SUCCESS && can)
            peers |= 1UL << i;
    }
    return peers;
}

static bool describe(int index, int count, struct yoke_device_info *info,
                     struct yoke_status *status)
{
    CUdevice device;
    CUuuid uuid;
    *info = (struct yoke_device_info){.offers = YOKE_NEEDS_DOUBLE | YOKE_NEEDS_FLOAT |
                                                YOKE_NEEDS_FLOAT_DIVISION};
    if (!CALL(cuDeviceGet, &device, index) ||
        !CALL(cuDeviceGetName, info->name, (int)sizeof info->name, device) ||
        !CALL(cuDeviceTotalMem, &info->memory_bytes, device) ||
        !CALL(cuDeviceGetUuid, &uuid, device))
        return false;
    memcpy(info->uuid, uuid.bytes, sizeof info->uuid);
    info->peers = peers_of(device, count);
    info->units = attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    return true;
}

static int discover(struct yoke_device_info *devices, int capacity, bool cpus_too,
                    struct yoke_status *status)
{
    (void)cpus_too;
    int count = 0;
    if (!cuda_load_driver(status) || !CALL(cuInit, 0) || !CALL(cuDeviceGetCount, &count))
        return 0;
    if (!count)
        status_fail(status, "the CUDA driver sees no GPU");
    struct yoke_status compiler, own;
    bool compiles = count && cuda_load_compiler(&compiler);
    count = MIN(count, MIN(capacity, MOST_DEVICES));
    for (int i = 0; i < count; i++) {
        if (!describe(i, count, &devices[i], &own))
            snprintf(devices[i].unusable, sizeof devices[i].unusable, "%.150s", own.message);
        else if (!compiles)
            snprintf(devices[i].unusable, sizeof devices[i].unusable, "NVRTC is missing: %.130s",
                     compiler.message);
    }
    return count;
}

static struct yoke_device *open_device(int index, struct yoke_status *status)
{
    static struct yoke_device devices[MOST_DEVICES];
    struct yoke_device *own = &devices[index];
    CUdevice device;

    if (!CALL(cuDeviceGet, &device, index) ||
        !CALL(cuDevicePrimaryCtxRetain, &own->context, device) ||
        !CALL(cuCtxSetCurrent, own->context) || !cuda_make_queues(own, status))
        return NULL;
    own->architecture = 10 * attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                        attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    own->widest_pitch = (size_t)attribute(device, CU_DEVICE_ATTRIBUTE_MAX_PITCH);
    return own;
}

static struct yoke_gpu_kernel *build(struct yoke_device *device, const char *source,
                                     struct yoke_status *status)
{
    CUmodule module = NULL;
    CUfunction function;
    CUresult result = CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    for (int machine_code = 0; machine_code < 2 && result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
         machine_code++) {
        void *image = cuda_compile(source, device->architecture, machine_code, status);
        if (!image)
            return NULL;
        result = cuda.cuModuleLoadData(&module, image);
        free(image);
    }
    if (!cuda_check(result, "cuModuleLoadData", status) ||
        !CALL(cuModuleGetFunction, &function, module, "yoke_kernel"))
        return NULL;
    return (struct yoke_gpu_kernel *)function;
}

static struct yoke_buffer *allocate(struct yoke_device *device, size_t bytes,
                                    struct yoke_status *status)
{
    (void)device;
    CUdeviceptr address;
    if (!CALL(cuMemAlloc, &address, bytes))
        return NULL;
    return (struct yoke_buffer *)address; // NOLINT(performance-no-int-to-ptr)
}

static void release(struct yoke_device *device, struct yoke_buffer *buffer)
{
    (void)device;
    cuda.cuMemFree((CUdeviceptr)buffer);
}

static void *pin(struct yoke_device *device, size_t bytes, struct yoke_status *status)
{
    (void)device;
    void *memory;
    return CALL(cuMemHostAlloc, &memory, bytes, 0) ? memory : NULL;
}

static void unpin(struct yoke_device *device, void *memory)
{
    (void)device;
    cuda.cuMemFreeHost(memory);
}

EXPORT const struct yoke_backend yoke_backend = {
    .abi = YOKE_BACKEND_ABI,
    .name = "cuda",
    .language = YOKE_LANGUAGE_CUDA,
    .discover = discover,
    .open = open_device,
    .build = build,
    .allocate = allocate,
    .release = release,
    .pin = pin,
    .unpin = unpin,
    .upload = cuda_upload,
    .download = cuda_download,
    .copy_peer = cuda_copy_peer,
    .launch = cuda_launch,
    .wait = cuda_wait,
};
