/* What the program can ask of its kernels and variables. */
#include "remote/client/runtime/runtime.h"

EXPORT cudaError_t cudaGetSymbolAddress(void **devPtr, const void *symbol)
{
    CUdeviceptr address;
    REQUIRE(devPtr);
    TRY(find_variable(symbol, &address, &(size_t){0}));
    *devPtr = pointer_at((int64_t)address);
    return cudaSuccess;
}

EXPORT cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol)
{
    REQUIRE(size);
    return noted(find_variable(symbol, &(CUdeviceptr){0}, size));
}

static int attribute_of(CUfunction function, CUfunction_attribute attribute)
{
    int value = 0;
    cuFuncGetAttribute(&value, attribute, function);
    return value;
}

EXPORT cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attr, const void *func)
{
    CUfunction function;
    REQUIRE(attr);
    TRY(find_function(func, &function));
#define ATTRIBUTE(name) attribute_of(function, CU_FUNC_ATTRIBUTE_##name)
    *attr = (struct cudaFuncAttributes){
        .sharedSizeBytes = ATTRIBUTE(SHARED_SIZE_BYTES),
        .constSizeBytes = ATTRIBUTE(CONST_SIZE_BYTES),
        .localSizeBytes = ATTRIBUTE(LOCAL_SIZE_BYTES),
        .maxThreadsPerBlock = ATTRIBUTE(MAX_THREADS_PER_BLOCK),
        .numRegs = ATTRIBUTE(NUM_REGS),
        .ptxVersion = ATTRIBUTE(PTX_VERSION),
        .binaryVersion = ATTRIBUTE(BINARY_VERSION),
        .cacheModeCA = ATTRIBUTE(CACHE_MODE_CA),
        .maxDynamicSharedSizeBytes = ATTRIBUTE(MAX_DYNAMIC_SHARED_SIZE_BYTES),
        .preferredShmemCarveout = ATTRIBUTE(PREFERRED_SHARED_MEMORY_CARVEOUT)};
    return cudaSuccess;
}

/* Defines an entry point that is one call of the driver's about the kernel `func`. */
#define ABOUT_KERNEL(name, call, ...)                                                              \
    EXPORT cudaError_t name(__VA_ARGS__)                                                           \
    {                                                                                              \
        CUfunction function;                                                                       \
        TRY(find_function(func, &function));                                                       \
        return noted(call);                                                                        \
    }

// clang-format off
ABOUT_KERNEL(cudaFuncSetAttribute, cuFuncSetAttribute(function, (CUfunction_attribute)attr, value),
             const void *func, enum cudaFuncAttribute attr, int value)
ABOUT_KERNEL(cudaFuncSetCacheConfig, cuFuncSetCacheConfig(function, (CUfunc_cache)cacheConfig),
             const void *func, enum cudaFuncCache cacheConfig)
ABOUT_KERNEL(cudaOccupancyMaxActiveBlocksPerMultiprocessor,
             cuOccupancyMaxActiveBlocksPerMultiprocessor(numBlocks, function, blockSize,
                                                         dynamicSMemSize),
             int *numBlocks, const void *func, int blockSize, size_t dynamicSMemSize)
// clang-format on

EXPORT cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *numBlocks, const void *func, int blockSize, size_t dynamicSMemSize, unsigned flags)
{
    if (flags != cudaOccupancyDefault)
        return refuse("an occupancy with flags");
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(numBlocks, func, blockSize,
                                                         dynamicSMemSize);
}

EXPORT cudaError_t cudaGetFuncBySymbol(cudaFunction_t *functionPtr, const void *symbolPtr)
{
    REQUIRE(functionPtr);
    return noted(find_function(symbolPtr, functionPtr));
}

/* A kernel's handle is its stand-in, so the launches take either. */
EXPORT cudaError_t cudaGetKernel(cudaKernel_t *kernelPtr, const void *entryFuncAddr)
{
    REQUIRE(kernelPtr);
    TRY(find_function(entryFuncAddr, &(CUfunction){0}));
    *kernelPtr = (cudaKernel_t)entryFuncAddr;
    return cudaSuccess;
}
