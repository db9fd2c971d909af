/* The OpenCL plug-in's table, with its memory and its launches. A buffer is a cl_mem. */
#include "backends/opencl/opencl.h"
#include "base/common.h"

static struct yoke_buffer *allocate(struct yoke_device *device, size_t bytes,
                                    struct yoke_status *status)
{
    cl_int error;
    cl_mem buffer = clCreateBuffer(device->context, CL_MEM_READ_WRITE, bytes, NULL, &error);
    return check(error, "clCreateBuffer", status) ? (struct yoke_buffer *)buffer : NULL;
}

static void release(struct yoke_device *device, struct yoke_buffer *buffer)
{
    (void)device;
    clReleaseMemObject((cl_mem)buffer);
}

static const size_t HOST_ORIGIN[3] = {0, 0, 0};

static bool upload(struct yoke_device *device, struct yoke_buffer *buffer,
                   const struct yoke_rows *rows, const void *from, struct yoke_status *status)
{
    const size_t origin[3] = {rows->offset, 0, 0}, region[3] = {rows->width, rows->rows, 1};
    return check(rows->rows == 1
                     ? clEnqueueWriteBuffer(device->queue, (cl_mem)buffer, CL_TRUE, rows->offset,
                                            rows->width, from, 0, NULL, NULL)
                     : clEnqueueWriteBufferRect(device->queue, (cl_mem)buffer, CL_TRUE, origin,
                                                HOST_ORIGIN, region, rows->pitch, 0, 0, 0, from, 0,
                                                NULL, NULL),
                 "copying to the device", status);
}

static bool download(struct yoke_device *device, struct yoke_buffer *buffer,
                     const struct yoke_rows *rows, void *to, struct yoke_status *status)
{
    const size_t origin[3] = {rows->offset, 0, 0}, region[3] = {rows->width, rows->rows, 1};
    return check(rows->rows == 1 ? clEnqueueReadBuffer(device->queue, (cl_mem)buffer, CL_TRUE,
                                                       rows->offset, rows->width, to, 0, NULL, NULL)
                                 : clEnqueueReadBufferRect(device->queue, (cl_mem)buffer, CL_TRUE,
                                                           origin, HOST_ORIGIN, region, rows->pitch,
                                                           0, 0, 0, to, 0, NULL, NULL),
                 "copying from the device", status);
}

static bool set_arguments(cl_kernel kernel, const struct yoke_gpu_call *call,
                          struct yoke_status *status)
{
    cl_uint next = 0;
    cl_int error = CL_SUCCESS;
    for (int i = 0; i < call->array_count && !error; i++) {
        error = clSetKernelArg(kernel, next++, sizeof(cl_mem), (const void *)&call->buffers[i]);
        error = error ? error : clSetKernelArg(kernel, next++, sizeof(cl_long), &call->offsets[i]);
    }
    for (int i = 0; i < call->word_count && !error; i++)
        error = clSetKernelArg(kernel, next++, sizeof(cl_long), &call->words[i]);
    error = error ? error : clSetKernelArg(kernel, next, sizeof(cl_mem), (const void *)&call->sums);
    return check(error, "clSetKernelArg", status);
}

/* A queued kernel that fails says so only through its event. */
static bool launch(struct yoke_device *device, struct yoke_gpu_kernel *kernel,
                   const struct yoke_gpu_call *call, struct yoke_status *status)
{
    const size_t local = YOKE_GROUP_SIZE, global = call->groups * local;
    cl_event event;
    if (!set_arguments((cl_kernel)kernel, call, status) ||
        !check(clEnqueueNDRangeKernel(device->queue, (cl_kernel)kernel, 1, NULL, &global, &local, 0,
                                      NULL, &event),
               "clEnqueueNDRangeKernel", status))
        return false;
    bool ran = check(clWaitForEvents(1, &event), "the kernel", status);
    clReleaseEvent(event);
    return ran;
}

EXPORT const struct yoke_backend yoke_backend = {
    .abi = YOKE_BACKEND_ABI,
    .name = "opencl",
    .language = YOKE_LANGUAGE_OPENCL,
    .discover = opencl_discover,
    .open = opencl_open,
    .build = opencl_build,
    .allocate = allocate,
    .release = release,
    .upload = upload,
    .download = download,
    .launch = launch,
};
