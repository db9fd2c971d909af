/* What the server's tests and benchmarks share: a context, and a few kernels. It uses the driver
 * API, so it runs on whichever libcuda.so.1 is found. */
#ifndef YOKE_TESTS_REMOTE_GPU_H
#define YOKE_TESTS_REMOTE_GPU_H

#include "base/common.h"

#include <cuda.h>

extern const char KERNELS[];

/* Says what failed, and exits with 1. */
void must_succeed(CUresult result, const char *call);
#define MUST(call) must_succeed(call, #call)

/* Opens device 0, and loads the kernels. */
void gpu_open(void);
CUdeviceptr gpu_allocate(size_t bytes);

CUresult launch_nothing(void);
/* Adds to the word at `address`. */
CUresult launch_add(CUdeviceptr address, uint32_t amount, CUstream stream);

/* In the device's own nanoseconds. A kernel notes when it ended, and adds the part of its time
 * that lay in the window. */
struct timesheet {
    uint64_t window_start, window_end, ended, busy;
};
CUresult launch_spin(CUdeviceptr timesheet, uint64_t nanoseconds);

#endif
