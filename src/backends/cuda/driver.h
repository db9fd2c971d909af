/* The CUDA driver and NVRTC, loaded on demand so that the plug-in itself loads anywhere. */
#ifndef YOKE_BACKENDS_CUDA_DRIVER_H
#define YOKE_BACKENDS_CUDA_DRIVER_H

#include "base/library.h"

#include <cuda.h>
#include <nvrtc.h>
#include <yoke/backend.h>

// clang-format off
#define DRIVER_CALLS(X) \
    X(cuInit) X(cuGetErrorString) X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName) \
    X(cuDeviceGetUuid) X(cuDeviceGetAttribute) X(cuDeviceTotalMem) X(cuDeviceCanAccessPeer) \
    X(cuDevicePrimaryCtxRetain) X(cuCtxSetCurrent) X(cuCtxEnablePeerAccess) X(cuStreamCreate) \
    X(cuEventCreate) X(cuEventRecord) X(cuEventSynchronize) X(cuEventElapsedTime) \
    X(cuModuleLoadData) X(cuModuleGetFunction) X(cuLaunchKernel) X(cuMemAlloc) X(cuMemFree) \
    X(cuMemHostAlloc) X(cuMemFreeHost) X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync) \
    X(cuMemcpy3DAsync) X(cuMemcpyPeerAsync)

#define COMPILER_CALLS(X) \
    X(nvrtcVersion) X(nvrtcGetErrorString) X(nvrtcGetNumSupportedArchs) X(nvrtcGetSupportedArchs) \
    X(nvrtcCreateProgram) X(nvrtcCompileProgram) X(nvrtcDestroyProgram) X(nvrtcGetProgramLogSize) \
    X(nvrtcGetProgramLog) X(nvrtcGetPTXSize) X(nvrtcGetPTX) X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN)
// clang-format on

struct cuda_calls {
    DRIVER_CALLS(LIBRARY_POINTER)
    COMPILER_CALLS(LIBRARY_POINTER)
};
extern struct cuda_calls cuda;

bool cuda_load_driver(struct yoke_status *status);
bool cuda_load_compiler(struct yoke_status *status);
bool cuda_check(CUresult result, const char *call, struct yoke_status *status);

/* Needs a `status` in scope. */
#define CALL(name, ...) cuda_check(cuda.name(__VA_ARGS__), #name, status)

/* compile.c. `architecture` is 10 * major + minor. Returns PTX, or else machine code for a driver
 * that is too old for this NVRTC's PTX, in malloc's memory; null on failure. */
void *cuda_compile(const char *source, int architecture, bool machine_code,
                   struct yoke_status *status);

#endif
