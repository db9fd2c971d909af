/* What a kernel tells of itself. */
#include "driver/driver.h"

enum { PROCESSOR_THREADS = 2048, PROCESSOR_BLOCKS = 32, ARCHITECTURE = 90 };

static CUresult check_question(const void *answer, CUfunction function)
{
    if (!function_is_live(function))
        return MISUSE(CUDA_ERROR_INVALID_HANDLE, "that is not a kernel of a loaded module");
    return answer ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static int attribute_of(CUfunction handle, CUfunction_attribute attribute)
{
    const struct function *kernel = handle->function;
    const uint32_t *most = kernel->most_threads;
    switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
        return most[0] ? MIN(most[0] * most[1] * most[2], MOST_BLOCK_THREADS) : MOST_BLOCK_THREADS;
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES:
        return (int)kernel->shared_bytes;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
        return MOST_BLOCK_SHARED_BYTES - (int)kernel->shared_bytes;
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES:
        return (int)kernel->local_bytes;
    case CU_FUNC_ATTRIBUTE_PTX_VERSION:
        return handle->module->translation.module.target;
    case CU_FUNC_ATTRIBUTE_BINARY_VERSION:
        return ARCHITECTURE;
    default:
        return 0;
    }
}

EXPORT CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc)
{
    ENTER(NEEDS_CONTEXT);
    CUresult error = check_question(attrib < CU_FUNC_ATTRIBUTE_MAX ? pi : NULL, hfunc);
    if (!error)
        *pi = attribute_of(hfunc, attrib);
    return leave(error);
}

/* It accepts only what changes nothing here. */
EXPORT CUresult cuFuncSetAttribute(CUfunction hfunc, CUfunction_attribute attrib, int value)
{
    ENTER(NEEDS_CONTEXT);
    CUresult error = check_question(&value, hfunc);
    if (error || attrib == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT)
        return leave(error);
    bool fits = attrib == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && value >= 0 &&
                value <= attribute_of(hfunc, attrib);
    return leave(fits ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE);
}

EXPORT CUresult cuFuncGetParamInfo(CUfunction func, size_t paramIndex, size_t *paramOffset,
                                   size_t *paramSize)
{
    ENTER(NEEDS_CONTEXT);
    CUresult error = check_question(paramOffset, func);
    if (error || paramIndex >= (size_t)func->function->formals.count)
        return leave(error ? error : CUDA_ERROR_INVALID_VALUE);
    *paramOffset = func->function->formals.items[paramIndex]->place;
    if (paramSize)
        *paramSize = func->function->formals.items[paramIndex]->bytes;
    return leave(CUDA_SUCCESS);
}

EXPORT CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *numBlocks, CUfunction func,
                                                            int blockSize, size_t dynamicSMemSize)
{
    ENTER(NEEDS_CONTEXT);
    CUresult error = check_question(blockSize > 0 ? numBlocks : NULL, func);
    if (error)
        return leave(error);
    size_t spare = attribute_of(func, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
    bool fits = blockSize <= MOST_BLOCK_THREADS && dynamicSMemSize <= spare;
    *numBlocks = fits ? MIN(PROCESSOR_THREADS / blockSize, PROCESSOR_BLOCKS) : 0;
    return leave(CUDA_SUCCESS);
}
