/* The CUDA plug-in's table, on the driver API. A buffer is a device address. */
#include "backends/cuda/driver.h"
#include "base/common.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_DEVICES = 64, MOST_PARAMETERS = 2 * YOKE_MAX_ARGUMENTS };

struct yoke_device {
    CUstream stream; /* its own, so that it waits for none of the program's CUDA work */
    int architecture;
    size_t widest_pitch;
};

#define CALL(name, ...) cuda_check(cuda.name(__VA_ARGS__), #name, status)

static int attribute(CUdevice device, CUdevice_attribute which)
{
    int value = 0;
    cuda.cuDeviceGetAttribute(&value, which, device);
    return value;
}

static bool describe(int index, struct yoke_device_info *info, struct yoke_status *status)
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
        if (!describe(i, &devices[i], &own))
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
    CUcontext context;
    if (!CALL(cuDeviceGet, &device, index) || !CALL(cuDevicePrimaryCtxRetain, &context, device) ||
        !CALL(cuCtxSetCurrent, context) ||
        !CALL(cuStreamCreate, &own->stream, CU_STREAM_NON_BLOCKING))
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
    return CALL(cuMemAlloc, &address, bytes) ? (struct yoke_buffer *)address
                                             : NULL; // NOLINT(performance-no-int-to-ptr)
}

static void release(struct yoke_device *device, struct yoke_buffer *buffer)
{
    (void)device;
    cuda.cuMemFree((CUdeviceptr)buffer);
}

/* Exactly one of `from` and `to` is set: the host's side. */
static bool copy(struct yoke_device *device, struct yoke_buffer *buffer,
                 const struct yoke_rows *rows, const char *from, char *to,
                 struct yoke_status *status)
{
    CUdeviceptr start = (CUdeviceptr)buffer + rows->offset;
    bool ok = true;
    if (rows->rows > 1 && rows->pitch <= device->widest_pitch) {
        CUDA_MEMCPY2D up = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                            .srcHost = from,
                            .srcPitch = rows->width,
                            .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                            .dstDevice = start,
                            .dstPitch = rows->pitch,
                            .WidthInBytes = rows->width,
                            .Height = rows->rows};
        CUDA_MEMCPY2D down = {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                              .srcDevice = start,
                              .srcPitch = rows->pitch,
                              .dstMemoryType = CU_MEMORYTYPE_HOST,
                              .dstHost = to,
                              .dstPitch = rows->width,
                              .WidthInBytes = rows->width,
                              .Height = rows->rows};
        ok = CALL(cuMemcpy2DAsync, from ? &up : &down, device->stream);
    } else {
        for (size_t row = 0; row < rows->rows && ok; row++, start += rows->pitch)
            ok = from ? CALL(cuMemcpyHtoDAsync, start, from + row * rows->width, rows->width,
                             device->stream)
                      : CALL(cuMemcpyDtoHAsync, to + row * rows->width, start, rows->width,
                             device->stream);
    }
    return ok && CALL(cuStreamSynchronize, device->stream);
}

static bool upload(struct yoke_device *device, struct yoke_buffer *buffer,
                   const struct yoke_rows *rows, const void *from, struct yoke_status *status)
{
    return copy(device, buffer, rows, from, NULL, status);
}

static bool download(struct yoke_device *device, struct yoke_buffer *buffer,
                     const struct yoke_rows *rows, void *to, struct yoke_status *status)
{
    return copy(device, buffer, rows, NULL, to, status);
}

static bool launch(struct yoke_device *device, struct yoke_gpu_kernel *kernel,
                   const struct yoke_gpu_call *call, struct yoke_status *status)
{
    void *parameters[MOST_PARAMETERS], **next = parameters;
    for (int i = 0; i < call->array_count; i++) {
        *next++ = (void *)&call->buffers[i];
        *next++ = (void *)&call->offsets[i];
    }
    for (int i = 0; i < call->word_count; i++)
        *next++ = (void *)&call->words[i];
    *next = (void *)&call->sums;
    return CALL(cuLaunchKernel, (CUfunction)kernel, (unsigned)call->groups, 1, 1, YOKE_GROUP_SIZE,
                1, 1, 0, device->stream, parameters, NULL) &&
           CALL(cuStreamSynchronize, device->stream);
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
    .upload = upload,
    .download = download,
    .launch = launch,
};
