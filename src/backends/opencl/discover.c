/* Finds and opens OpenCL devices, numbered through all platforms in the loader's order. */
#include "backends/opencl/opencl.h"
#include "base/common.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 64, DEVICE_UUID = 0x106A /* cl_khr_device_uuid */ };

static cl_device_id ids[MOST_DEVICES];

unsigned opencl_offers(cl_device_id id)
{
    const cl_device_fp_config ieee = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST;
    cl_device_fp_config single = 0, twice = 0;
    clGetDeviceInfo(id, CL_DEVICE_SINGLE_FP_CONFIG, sizeof single, &single, NULL);
    clGetDeviceInfo(id, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof twice, &twice, NULL);
    return ((twice & ieee) == ieee ? YOKE_NEEDS_DOUBLE : 0) |
           ((single & ieee) == ieee ? YOKE_NEEDS_FLOAT : 0) |
           (single & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT ? YOKE_NEEDS_FLOAT_DIVISION : 0);
}

static bool has(cl_device_id id, cl_device_info property)
{
    cl_bool answer = CL_FALSE;
    clGetDeviceInfo(id, property, sizeof answer, &answer, NULL);
    return answer;
}

static void describe(cl_device_id id, struct yoke_device_info *info)
{
    char name[1024] = "";
    cl_device_type type = 0;
    cl_uint units = 1;
    size_t group = 0;
    *info = (struct yoke_device_info){.offers = opencl_offers(id)};
    clGetDeviceInfo(id, CL_DEVICE_NAME, sizeof name, name, NULL);
    clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    clGetDeviceInfo(id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL);
    clGetDeviceInfo(id, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof group, &group, NULL);
    clGetDeviceInfo(id, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof info->memory_bytes, &info->memory_bytes,
                    NULL);
    clGetDeviceInfo(id, DEVICE_UUID, sizeof info->uuid, info->uuid, NULL);
    snprintf(info->name, sizeof info->name, "%.127s", name);
    info->units = (int)units;
    info->is_cpu = type & CL_DEVICE_TYPE_CPU;
    snprintf(info->unusable, sizeof info->unusable, "%s",
             !has(id, CL_DEVICE_AVAILABLE)            ? "its driver says that it is not available"
             : !has(id, CL_DEVICE_COMPILER_AVAILABLE) ? "its driver has no compiler"
             : !has(id, CL_DEVICE_ENDIAN_LITTLE)      ? "it is big-endian"
             : group < YOKE_GROUP_SIZE                ? "its work-groups are too small"
                                                      : "");
}

static bool has_gpu_hardware(void)
{
    glob_t found;
    bool any =
        glob("/dev/{nvidiactl,kfd,dxg,mali0,kgsl-3d0,dri/renderD*}", GLOB_BRACE, NULL, &found) == 0;
    globfree(&found);
    return any;
}

/* Listing platforms loads every driver, and one for CPUs brings a whole compiler into memory. */
int opencl_discover(struct yoke_device_info *devices, int capacity, bool cpus_too,
                    struct yoke_status *status)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0, count = 0, most = (cl_uint)MIN(capacity, MOST_DEVICES);
    if ((cpus_too || has_gpu_hardware()) &&
        clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        platform_count = 0;
    for (cl_uint i = 0; i < MIN(platform_count, (cl_uint)MOST_PLATFORMS) && count < most; i++) {
        cl_uint found = 0;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, most - count, ids + count, &found) ==
            CL_SUCCESS)
            count = MIN(count + found, most);
    }
    for (cl_uint i = 0; i < count; i++)
        describe(ids[i], &devices[i]);
    if (!count)
        status_fail(status, "no OpenCL driver offers a device");
    return (int)count;
}

struct yoke_device *opencl_open(int index, struct yoke_status *status)
{
    static struct yoke_device devices[MOST_DEVICES];
    struct yoke_device *device = &devices[index];
    cl_int error;
    device->id = ids[index];
    device->context = clCreateContext(NULL, 1, &device->id, NULL, NULL, &error);
    if (!check(error, "clCreateContext", status))
        return NULL;
    device->queue = clCreateCommandQueue(device->context, device->id, 0, &error);
    return check(error, "clCreateCommandQueue", status) ? device : NULL;
}
