/* Modules, their variables and their kernels, and launches. */
#include "remote/wire/image.h"
#include "remote/worker/worker.h"

#include <stdlib.h>

/* A module that takes no more than this is not counted against the quota. */
enum { FREE_MODULE_BYTES = 4 << 20 };

static int64_t free_bytes(void)
{
    size_t bytes = 0, total;
    cuda.cuMemGetInfo(&bytes, &total);
    return (int64_t)bytes;
}

/* Only the card's free memory tells what a module's variables take, and other tenants change that
 * too. So a large module is measured again, as it unloads, and the lesser figure counts. */
static CUresult load(const char *image, CUmodule *module, uint64_t *charge)
{
    int64_t before = free_bytes();
    CUresult error = cuda.cuModuleLoadData(module, image);
    int64_t loaded = free_bytes();
    if (error || before - loaded <= FREE_MODULE_BYTES)
        return error;
    if ((error = cuda.cuModuleUnload(*module)))
        return error;
    int64_t freed = free_bytes() - loaded;
    *charge = MAX(MIN(before - loaded, freed), 0);
    if (!quota_reserve(*charge))
        return CUDA_ERROR_OUT_OF_MEMORY;
    if ((error = cuda.cuModuleLoadData(module, image)))
        quota_return(*charge);
    return error;
}

SERVE(module)
{
    struct object *object = object_new(request->handle);
    if (!object)
        return CUDA_ERROR_INVALID_HANDLE;
    if (!image_bytes(exchange->bytes, exchange->count))
        return CUDA_ERROR_INVALID_IMAGE;
    turn_leave(); /* compiling may take minutes */
    CUmodule module;
    uint64_t charge = 0;
    CUresult error = load(exchange->bytes, &module, &charge);
    if (!error)
        *object = (struct object){.kind = KIND_MODULE, .real = module, .charged_bytes = charge};
    return error;
}

SERVE(global)
{
    const struct object *module = object_find(request->module, KIND_MODULE);
    CUdeviceptr address;
    size_t bytes;
    CUresult error = module
                         ? cuda.cuModuleGetGlobal(&address, &bytes, module->real, exchange->bytes)
                         : CUDA_ERROR_INVALID_HANDLE;
    if (error)
        return error;
    variable_add(request->module, address, bytes);
    exchange->answer.values[0] = address;
    exchange->answer.values[1] = bytes;
    return CUDA_SUCCESS;
}

/* The driver tells of the last parameter by refusing the one after it. */
static CUresult describe(struct object *function, struct signature *signature)
{
    size_t offset, bytes;
    CUresult end;
    uint32_t count = 0;
    for (; !(end = cuda.cuFuncGetParamInfo(function->real, count, &offset, &bytes)); count++) {
        if (count == MOST_PARAMETERS || offset + bytes > MOST_PARAMETER_BYTES)
            return CUDA_ERROR_NOT_SUPPORTED;
        signature->parameters[count].offset = offset;
        signature->parameters[count].bytes = bytes;
        function->parameter_bytes = MAX(function->parameter_bytes, offset + bytes);
    }
    if (end != CUDA_ERROR_INVALID_VALUE)
        return end;
    if (!(function->offsets = calloc(count + 1, sizeof *function->offsets)))
        return CUDA_ERROR_OUT_OF_MEMORY;
    function->parameter_count = count;
    for (uint32_t i = 0; i < count; i++)
        function->offsets[i] = signature->parameters[i].offset;
    for (int i = 0; i < FUNCTION_ATTRIBUTES; i++)
        if (cuda.cuFuncGetAttribute(&signature->attributes[i], i, function->real))
            signature->attributes[i] = 0;
    return CUDA_SUCCESS;
}

SERVE(function)
{
    static struct signature signature;
    const struct object *module = object_find(request->module, KIND_MODULE);
    struct object *object = object_new(request->handle);
    if (!module || !object)
        return CUDA_ERROR_INVALID_HANDLE;
    turn_leave(); /* the driver may load a kernel only now */
    CUfunction real = NULL;
    CUresult error = cuda.cuModuleGetFunction(&real, module->real, exchange->bytes);
    struct object function = {.kind = KIND_FUNCTION, .real = real, .module = request->module};
    if (error || (error = describe(&function, &signature)))
        return error;
    *object = function;
    exchange->answer_bytes = &signature;
    exchange->answer.bytes =
        sizeof signature.attributes + function.parameter_count * sizeof *signature.parameters;
    return CUDA_SUCCESS;
}

SERVE(tune)
{
    const struct object *function = object_find(request->function, KIND_FUNCTION);
    if (!function)
        return CUDA_ERROR_INVALID_HANDLE;
    return request->attribute < FUNCTION_ATTRIBUTES
               ? cuda.cuFuncSetAttribute(function->real, request->attribute, request->value)
               : CUDA_ERROR_INVALID_VALUE;
}

SERVE(occupancy)
{
    const struct object *function = object_find(request->function, KIND_FUNCTION);
    int blocks = 0;
    CUresult error =
        function ? cuda.cuOccupancyMaxActiveBlocksPerMultiprocessor(
                       &blocks, function->real, (int)request->threads, request->shared_bytes)
                 : CUDA_ERROR_INVALID_HANDLE;
    exchange->answer.values[0] = blocks;
    return error;
}

SERVE(launch)
{
    static void *parameters[MOST_PARAMETERS];
    struct object *function = object_find(request->function, KIND_FUNCTION);
    const uint32_t *grid = request->grid, *block = request->block;
    CUstream stream;
    if (!function || !stream_find(request->stream, &stream))
        return CUDA_ERROR_INVALID_HANDLE;
    if (exchange->count != function->parameter_bytes)
        return CUDA_ERROR_INVALID_VALUE;
    for (uint32_t i = 0; i < function->parameter_count; i++)
        parameters[i] = (char *)exchange->bytes + function->offsets[i];
    turn_begin_work(stream, &function->cost,
                    1.0 * grid[0] * grid[1] * grid[2] * block[0] * block[1] * block[2]);
    if (request->cooperative)
        return turn_end_work(cuda.cuLaunchCooperativeKernel(
            function->real, grid[0], grid[1], grid[2], block[0], block[1], block[2],
            request->shared_bytes, stream, parameters));
    return turn_end_work(cuda.cuLaunchKernel(function->real, grid[0], grid[1], grid[2], block[0],
                                             block[1], block[2], request->shared_bytes, stream,
                                             parameters, NULL));
}
