/* Checks and queues launches. */
#include "driver/driver.h"

#include <stdalign.h>
#include <stdlib.h>

struct launch {
    struct work work;
    struct grid grid;
    alignas(16) char parameters[];
};

static CUresult run_launch(struct work *work)
{
    return grid_run(&((struct launch *)work)->grid);
}

static uint64_t volume(const uint32_t extents[3])
{
    return (uint64_t)extents[0] * extents[1] * extents[2];
}

static bool fits(const uint32_t extents[3], uint32_t width, uint32_t height, uint32_t depth)
{
    return extents[0] <= width && extents[1] <= height && extents[2] <= depth && volume(extents);
}

static CUresult check_shape(const struct function *kernel, const struct block *shape)
{
    const uint32_t *grid = shape->nctaid, *block = shape->ntid;
    uint64_t most = kernel->most_threads[0] ? volume(kernel->most_threads) : MOST_BLOCK_THREADS;
    if (!fits(grid, MOST_GRID_WIDTH, MOST_GRID_HEIGHT, MOST_GRID_HEIGHT))
        return MISUSE(CUDA_ERROR_INVALID_VALUE, "a grid cannot be %u x %u x %u", grid[0], grid[1],
                      grid[2]);
    if (!fits(block, MOST_BLOCK_THREADS, MOST_BLOCK_THREADS, MOST_BLOCK_DEPTH) ||
        volume(block) > MIN(most, MOST_BLOCK_THREADS) ||
        (kernel->exact_threads[0] && memcmp(block, kernel->exact_threads, sizeof shape->ntid) != 0))
        return MISUSE(CUDA_ERROR_INVALID_VALUE, "a block of %s cannot be %u x %u x %u",
                      kernel->symbol->name, block[0], block[1], block[2]);
    if (shape->dynamic_bytes > MOST_BLOCK_SHARED_BYTES - kernel->shared_bytes)
        return MISUSE(CUDA_ERROR_INVALID_VALUE, "%u more bytes of shared memory are too many",
                      shape->dynamic_bytes);
    return CUDA_SUCCESS;
}

static CUresult check_parameters(const struct function *kernel, void *const *parameters)
{
    for (int i = 0; i < kernel->formals.count; i++)
        if (!parameters || !parameters[i])
            return MISUSE(CUDA_ERROR_INVALID_VALUE, "parameter %d is missing", i);
    return CUDA_SUCCESS;
}

static void queue_launch(CUfunction kernel, struct block block, CUstream stream,
                         void *const *parameters)
{
    const struct function *function = kernel->function;
    const struct ptx_module *parsed = &kernel->module->translation.module;
    struct launch *launch = must(calloc(1, sizeof *launch + function->parameter_bytes));
    for (int i = 0; i < function->formals.count; i++) {
        const struct symbol *formal = function->formals.items[i];
        memcpy(launch->parameters + formal->place, parameters[i], formal->bytes);
    }
    block.regions = regions;
    block.globals = kernel->module->globals;
    block.parameters = launch->parameters;
    block.reach = 1U << stream->context->device | stream->context->peers;
    launch->work.run = run_launch;
    launch->grid = (struct grid){.kernel = function->symbol->name,
                                 .entry = kernel->entry,
                                 .block = block,
                                 .shared_bytes = parsed->shared_bytes.items,
                                 .shared_count = parsed->shared_bytes.count,
                                 .is_pinned = pinned_covers,
                                 .seed = next_random(&options.seed)};
    note(" kernel=%.200s blocks=%lu threads=%lu", function->symbol->name, volume(block.nctaid),
         volume(block.ntid));
    queue_add(stream, &launch->work);
}

EXPORT CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY,
                               unsigned gridDimZ, unsigned blockDimX, unsigned blockDimY,
                               unsigned blockDimZ, unsigned sharedMemBytes, CUstream hStream,
                               void **kernelParams, void **extra)
{
    ENTER(NEEDS_CONTEXT);
    struct block block = {.nctaid = {gridDimX, gridDimY, gridDimZ},
                          .ntid = {blockDimX, blockDimY, blockDimZ},
                          .dynamic_bytes = sharedMemBytes};
    CUresult error = stream_resolve(&hStream);
    if (error)
        return leave(error);
    if (!function_is_live(f) || f->module->context != hStream->context ||
        hStream->context != context_current())
        return leave(MISUSE(CUDA_ERROR_INVALID_HANDLE,
                            "the kernel and the stream must be of the current context"));
    if (extra)
        return leave(MISUSE(CUDA_ERROR_NOT_SUPPORTED, "pass parameters in kernelParams"));
    if (!(error = check_shape(f->function, &block)) &&
        !(error = check_parameters(f->function, kernelParams)))
        queue_launch(f, block, hStream, kernelParams);
    return leave(error);
}

/* Blocks run one after another, so none can wait for another. The device's attribute says so. */
EXPORT CUresult cuLaunchCooperativeKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY,
                                          unsigned gridDimZ, unsigned blockDimX, unsigned blockDimY,
                                          unsigned blockDimZ, unsigned sharedMemBytes,
                                          CUstream hStream, void **kernelParams)
{
    ENTER(NEEDS_CONTEXT);
    (void)f, (void)gridDimX, (void)gridDimY, (void)gridDimZ, (void)blockDimX, (void)blockDimY;
    (void)blockDimZ, (void)sharedMemBytes, (void)hStream, (void)kernelParams;
    return leave(CUDA_ERROR_NOT_SUPPORTED);
}
