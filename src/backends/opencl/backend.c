/* The OpenCL plug-in's table, with its memory and its launches. A buffer is a cl_mem. Each call
 * returns when its work is done, so one OpenCL queue serves for all. */
#include "backends/opencl/opencl.h"
#include "base/clock.h"
#include "base/common.h"

#include <stdlib.h>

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

static void *pin(struct yoke_device *device, size_t bytes, struct yoke_status *status)
{
    (void)device;
    void *memory = malloc(bytes);
    if (!memory)
        status_fail(status, "out of memory");
    return memory;
}

static void unpin(struct yoke_device *device, void *memory)
{
    (void)device;
    free(memory);
}

/* Exactly one of `from` and `to` is set: the host's side. */
static cl_int copy(cl_command_queue queue, cl_mem buffer, const struct yoke_rows *rows,
                   const void *from, void *to)
{
    if (rows->rows == 1)
        return from ? clEnqueueWriteBuffer(queue, buffer, CL_TRUE, rows->offset, rows->width, from,
                                           0, NULL, NULL)
                    : clEnqueueReadBuffer(queue, buffer, CL_TRUE, rows->offset, rows->width, to, 0,
                                          NULL, NULL);
    const size_t origin[3] = {rows->offset, 0, 0}, start[3] = {0, 0, 0};
    const size_t region[3] = {rows->width, rows->rows, rows->slices};
    size_t slice_pitch = rows->slice_rows * rows->pitch;
    return from ? clEnqueueWriteBufferRect(queue, buffer, CL_TRUE, origin, start, region,
                                           rows->pitch, slice_pitch, 0, 0, from, 0, NULL, NULL)
                : clEnqueueReadBufferRect(queue, buffer, CL_TRUE, origin, start, region,
                                          rows->pitch, slice_pitch, 0, 0, to, 0, NULL, NULL);
}

static bool upload(struct yoke_device *device, int queue, struct yoke_buffer *buffer,
                   const struct yoke_rows *rows, const void *from, struct yoke_status *status)
{
    (void)queue;
    return check(copy(device->queue, (cl_mem)buffer, rows, from, NULL), "copying to the device",
                 status);
}

static bool download(struct yoke_device *device, int queue, struct yoke_buffer *buffer,
                     const struct yoke_rows *rows, void *to, struct yoke_status *status)
{
    (void)queue;
    return check(copy(device->queue, (cl_mem)buffer, rows, NULL, to), "copying from the device",
                 status);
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
static bool launch(struct yoke_device *device, int queue, struct yoke_gpu_kernel *kernel,
                   const struct yoke_gpu_call *call, struct yoke_status *status)
{
    const size_t local = YOKE_GROUP_SIZE, global = call->groups * local;
    cl_event event;
    double start_s = clock_seconds();
    if (!set_arguments((cl_kernel)kernel, call, status) ||
        !check(clEnqueueNDRangeKernel(device->queue, (cl_kernel)kernel, 1, NULL, &global, &local, 0,
                                      NULL, &event),
               "clEnqueueNDRangeKernel", status))
        return false;
    bool ran = check(clWaitForEvents(1, &event), "the kernel", status);
    clReleaseEvent(event);
    device->kernel_s[queue] += clock_seconds() - start_s;
    return ran;
}

static bool await_queue(struct yoke_device *device, int queue, double *kernel_s,
                        struct yoke_status *status)
{
    (void)status;
    *kernel_s += device->kernel_s[queue];
    device->kernel_s[queue] = 0;
    return true;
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
    .pin = pin,
    .unpin = unpin,
    .upload = upload,
    .download = download,
    .launch = launch,
    .wait = await_queue,
};
