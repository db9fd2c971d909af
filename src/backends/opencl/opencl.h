/* What the OpenCL plug-in's files share. */
#ifndef YOKE_BACKENDS_OPENCL_H
#define YOKE_BACKENDS_OPENCL_H

#define CL_TARGET_OPENCL_VERSION 120

#include "base/status.h"

#include <CL/cl.h>
#include <yoke/backend.h>

struct yoke_device {
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    double kernel_s[YOKE_QUEUES];
};

static inline bool check(cl_int error, const char *call, struct yoke_status *status)
{
    return error == CL_SUCCESS || status_fail(status, "%s failed with error %d", call, error);
}

/* discover.c */
int opencl_discover(struct yoke_device_info *devices, int capacity, bool cpus_too,
                    struct yoke_status *status);
struct yoke_device *opencl_open(int index, struct yoke_status *status);
unsigned opencl_offers(cl_device_id id);

/* build.c */
struct yoke_gpu_kernel *opencl_build(struct yoke_device *device, const char *source,
                                     struct yoke_status *status);

#endif
