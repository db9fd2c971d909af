/* Builds an OpenCL kernel, or takes it from the cache. */
#include "backends/opencl/opencl.h"
#include "base/cache.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *options_for(cl_device_id id)
{
    return opencl_offers(id) & YOKE_NEEDS_FLOAT_DIVISION
               ? "-w -cl-std=CL1.2 -cl-fp32-correctly-rounded-divide-sqrt"
               : "-w -cl-std=CL1.2";
}

static void describe_toolchain(cl_device_id id, char *toolchain, size_t bytes)
{
    char name[256] = "", version[256] = "", driver[256] = "";
    clGetDeviceInfo(id, CL_DEVICE_NAME, sizeof name, name, NULL);
    clGetDeviceInfo(id, CL_DEVICE_VERSION, sizeof version, version, NULL);
    clGetDeviceInfo(id, CL_DRIVER_VERSION, sizeof driver, driver, NULL);
    snprintf(toolchain, bytes, "opencl|%s|%s|%s|%s", name, version, driver, options_for(id));
}

static void explain_failure(cl_program program, cl_device_id id, struct yoke_status *status)
{
    size_t bytes = 0;
    clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = calloc(1, bytes + 1);
    if (log &&
        clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL) == CL_SUCCESS &&
        *log)
        status_fail(status, "%.*s", (int)strcspn(log, "\n"), log);
    free(log);
}

/* The kernel keeps its program alive. */
static cl_kernel finish(struct yoke_device *device, cl_program program, struct yoke_status *status)
{
    cl_int error = clBuildProgram(program, 1, &device->id, options_for(device->id), NULL, NULL);
    if (!check(error, "clBuildProgram", status)) {
        explain_failure(program, device->id, status);
        return NULL;
    }
    cl_kernel kernel = clCreateKernel(program, "yoke_kernel", &error);
    return check(error, "clCreateKernel", status) ? kernel : NULL;
}

static cl_kernel from_cache(struct yoke_device *device, const char *toolchain, const char *source)
{
    size_t bytes;
    unsigned char *binary = cache_load(toolchain, source, &bytes);
    const unsigned char *binaries[] = {binary};
    cl_program program = binary ? clCreateProgramWithBinary(device->context, 1, &device->id, &bytes,
                                                            binaries, NULL, NULL)
                                : NULL;
    cl_kernel kernel = program ? finish(device, program, &(struct yoke_status){0}) : NULL;
    if (program)
        clReleaseProgram(program);
    free(binary);
    return kernel;
}

static void store(cl_program program, const char *toolchain, const char *source)
{
    size_t bytes = 0;
    clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, NULL);
    unsigned char *binary = bytes ? malloc(bytes) : NULL;
    if (binary && clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, (void *)&binary,
                                   NULL) == CL_SUCCESS)
        cache_store(toolchain, source, binary, bytes);
    free(binary);
}

static cl_kernel from_source(struct yoke_device *device, const char *toolchain, const char *source,
                             struct yoke_status *status)
{
    cl_int error;
    cl_program program = clCreateProgramWithSource(device->context, 1, &source, NULL, &error);
    if (!check(error, "clCreateProgramWithSource", status))
        return NULL;
    cl_kernel kernel = finish(device, program, status);
    if (kernel)
        store(program, toolchain, source);
    clReleaseProgram(program);
    return kernel;
}

struct yoke_gpu_kernel *opencl_build(struct yoke_device *device, const char *source,
                                     struct yoke_status *status)
{
    char toolchain[1024];
    describe_toolchain(device->id, toolchain, sizeof toolchain);
    struct cache_claim claim = cache_claim(toolchain, source);
    cl_kernel kernel = from_cache(device, toolchain, source);
    kernel = kernel ? kernel : from_source(device, toolchain, source, status);
    cache_release(claim);
    return (struct yoke_gpu_kernel *)kernel;
}
