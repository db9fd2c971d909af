/* Each thread's device and last error, and what devices tell of themselves. */
#include "remote/client/runtime/runtime.h"

#include <cuda_profiler_api.h>

static _Thread_local cudaError_t last_error;
static _Thread_local int chosen_device;

cudaError_t noted(int error)
{
    if (error && error != cudaErrorNotReady)
        last_error = error;
    return error;
}

int refuse(const char *what)
{
    say_refusal(what);
    return noted(cudaErrorNotSupported);
}

EXPORT cudaError_t cudaPeekAtLastError(void)
{
    return last_error;
}

EXPORT cudaError_t cudaGetLastError(void)
{
    cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

static const char *or_unknown(const char *text)
{
    return text ? text : "unrecognized error code";
}

EXPORT const char *cudaGetErrorName(cudaError_t error)
{
    return or_unknown(error_name(error));
}

EXPORT const char *cudaGetErrorString(cudaError_t error)
{
    return or_unknown(error_text(error));
}

/* The runtime never releases a primary context, so it does not matter how often it retains one. */
static CUresult use_device(int device)
{
    CUcontext context;
    CUresult error = cuInit(0);
    if (error || (error = cuDevicePrimaryCtxRetain(&context, device)))
        return error;
    chosen_device = device;
    return cuCtxSetCurrent(context);
}

CUresult enter(void)
{
    CUdevice device;
    return cuCtxGetDevice(&device) ? use_device(chosen_device) : CUDA_SUCCESS;
}

EXPORT cudaError_t cudaSetDevice(int device)
{
    return noted(use_device(device));
}

EXPORT cudaError_t cudaGetDevice(int *device)
{
    TRY(cuInit(0));
    REQUIRE(device);
    if (cuCtxGetDevice(device))
        *device = chosen_device;
    return cudaSuccess;
}

EXPORT cudaError_t cudaGetDeviceCount(int *count)
{
    REQUIRE(count);
    *count = 0;
    TRY(cuInit(0));
    return noted(cuDeviceGetCount(count));
}

EXPORT cudaError_t cudaDeviceReset(void)
{
    TRY(cudaGetDevice(&chosen_device));
    return noted(cuDevicePrimaryCtxReset(chosen_device));
}

EXPORT cudaError_t cudaSetDeviceFlags(unsigned flags)
{
    int device;
    TRY(cudaGetDevice(&device));
    return noted(cuDevicePrimaryCtxSetFlags(device, flags));
}

EXPORT cudaError_t cudaGetDeviceFlags(unsigned *flags)
{
    int device, is_active;
    TRY(cudaGetDevice(&device));
    return noted(cuDevicePrimaryCtxGetState(device, flags, &is_active));
}

EXPORT cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device)
{
    TRY(cuInit(0));
    return noted(cuDeviceGetAttribute(value, (CUdevice_attribute)attr, device));
}

EXPORT cudaError_t cudaDeviceGetPCIBusId(char *pciBusId, int len, int device)
{
    TRY(cuInit(0));
    return noted(cuDeviceGetPCIBusId(pciBusId, len, device));
}

EXPORT cudaError_t cudaDeviceCanAccessPeer(int *canAccessPeer, int device, int peerDevice)
{
    TRY(cuInit(0));
    return noted(cuDeviceCanAccessPeer(canAccessPeer, device, peerDevice));
}

EXPORT cudaError_t cudaDeviceEnablePeerAccess(int peerDevice, unsigned flags)
{
    CUdevice peer;
    TRY(cuInit(0));
    TRY(cuDeviceGet(&peer, peerDevice));
    return noted(flags ? cudaErrorInvalidValue : cudaErrorPeerAccessUnsupported);
}

// clang-format off
#define PROPERTIES(X) \
    X(sharedMemPerBlock, MAX_SHARED_MEMORY_PER_BLOCK) X(regsPerBlock, MAX_REGISTERS_PER_BLOCK) \
    X(warpSize, WARP_SIZE) X(memPitch, MAX_PITCH) X(maxThreadsPerBlock, MAX_THREADS_PER_BLOCK) \
    X(maxThreadsDim[0], MAX_BLOCK_DIM_X) X(maxThreadsDim[1], MAX_BLOCK_DIM_Y) \
    X(maxThreadsDim[2], MAX_BLOCK_DIM_Z) X(maxGridSize[0], MAX_GRID_DIM_X) \
    X(maxGridSize[1], MAX_GRID_DIM_Y) X(maxGridSize[2], MAX_GRID_DIM_Z) \
    X(totalConstMem, TOTAL_CONSTANT_MEMORY) X(major, COMPUTE_CAPABILITY_MAJOR) \
    X(minor, COMPUTE_CAPABILITY_MINOR) X(textureAlignment, TEXTURE_ALIGNMENT) \
    X(texturePitchAlignment, TEXTURE_PITCH_ALIGNMENT) X(multiProcessorCount, MULTIPROCESSOR_COUNT) \
    X(concurrentKernels, CONCURRENT_KERNELS) X(ECCEnabled, ECC_ENABLED) X(pciBusID, PCI_BUS_ID) \
    X(pciDeviceID, PCI_DEVICE_ID) X(pciDomainID, PCI_DOMAIN_ID) \
    X(asyncEngineCount, ASYNC_ENGINE_COUNT) X(unifiedAddressing, UNIFIED_ADDRESSING) \
    X(memoryBusWidth, GLOBAL_MEMORY_BUS_WIDTH) X(l2CacheSize, L2_CACHE_SIZE) \
    X(maxThreadsPerMultiProcessor, MAX_THREADS_PER_MULTIPROCESSOR) \
    X(streamPrioritiesSupported, STREAM_PRIORITIES_SUPPORTED) \
    X(globalL1CacheSupported, GLOBAL_L1_CACHE_SUPPORTED) \
    X(localL1CacheSupported, LOCAL_L1_CACHE_SUPPORTED) \
    X(sharedMemPerMultiprocessor, MAX_SHARED_MEMORY_PER_MULTIPROCESSOR) \
    X(regsPerMultiprocessor, MAX_REGISTERS_PER_MULTIPROCESSOR) X(isMultiGpuBoard, MULTI_GPU_BOARD) \
    X(multiGpuBoardGroupID, MULTI_GPU_BOARD_GROUP_ID) X(cooperativeLaunch, COOPERATIVE_LAUNCH) \
    X(computePreemptionSupported, COMPUTE_PREEMPTION_SUPPORTED) \
    X(sharedMemPerBlockOptin, MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) \
    X(maxBlocksPerMultiProcessor, MAX_BLOCKS_PER_MULTIPROCESSOR) \
    X(reservedSharedMemPerBlock, RESERVED_SHARED_MEMORY_PER_BLOCK) \
    X(hostRegisterSupported, HOST_REGISTER_SUPPORTED) X(gpuPciDeviceID, GPU_PCI_DEVICE_ID) \
    X(gpuPciSubsystemID, GPU_PCI_SUBSYSTEM_ID)
// clang-format on

static int attribute_of(int device, CUdevice_attribute attribute)
{
    int value = 0;
    cuDeviceGetAttribute(&value, attribute, device);
    return value;
}

/* The properties of what is not forwarded, such as textures, are 0. */
EXPORT cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device)
{
    TRY(cuInit(0));
    REQUIRE(prop);
    memset(prop, 0, sizeof *prop);
    TRY(cuDeviceGetName(prop->name, sizeof prop->name, device));
    TRY(cuDeviceGetUuid(&prop->uuid, device));
#define AS_ASSIGNMENT(field, name) prop->field = attribute_of(device, CU_DEVICE_ATTRIBUTE_##name);
    PROPERTIES(AS_ASSIGNMENT)
    return noted(cuDeviceTotalMem(&prop->totalGlobalMem, device));
}

EXPORT cudaError_t cudaDriverGetVersion(int *driverVersion)
{
    return noted(cuDriverGetVersion(driverVersion));
}

EXPORT cudaError_t cudaRuntimeGetVersion(int *runtimeVersion)
{
    REQUIRE(runtimeVersion);
    *runtimeVersion = CUDART_VERSION;
    return cudaSuccess;
}

/* They do nothing unless a profiler is attached, and none can be. */
EXPORT cudaError_t cudaProfilerStart(void)
{
    return cudaSuccess;
}

EXPORT cudaError_t cudaProfilerStop(void)
{
    return cudaSuccess;
}

// clang-format off
FORWARD(cudaDeviceSynchronize, cuCtxSynchronize(), void)
FORWARD(cudaDeviceSetLimit, cuCtxSetLimit((CUlimit)limit, value), enum cudaLimit limit, size_t value)
FORWARD(cudaDeviceGetLimit, cuCtxGetLimit(pValue, (CUlimit)limit),
        size_t *pValue, enum cudaLimit limit)
FORWARD(cudaDeviceGetStreamPriorityRange,
        cuCtxGetStreamPriorityRange(leastPriority, greatestPriority),
        int *leastPriority, int *greatestPriority)
FORWARD(cudaStreamCreate, cuStreamCreate(pStream, 0), cudaStream_t *pStream)
FORWARD(cudaStreamCreateWithFlags, cuStreamCreate(pStream, flags),
        cudaStream_t *pStream, unsigned flags)
FORWARD(cudaStreamCreateWithPriority, cuStreamCreateWithPriority(pStream, flags, priority),
        cudaStream_t *pStream, unsigned flags, int priority)
FORWARD(cudaStreamDestroy, cuStreamDestroy(stream), cudaStream_t stream)
FORWARD(cudaEventCreate, cuEventCreate(event, 0), cudaEvent_t *event)
FORWARD(cudaEventCreateWithFlags, cuEventCreate(event, flags), cudaEvent_t *event, unsigned flags)
FORWARD(cudaEventDestroy, cuEventDestroy(event), cudaEvent_t event)
FORWARD(cudaEventQuery, cuEventQuery(event), cudaEvent_t event)
FORWARD(cudaEventSynchronize, cuEventSynchronize(event), cudaEvent_t event)
FORWARD(cudaEventElapsedTime, cuEventElapsedTime(ms, start, end),
        float *ms, cudaEvent_t start, cudaEvent_t end)
// clang-format on
