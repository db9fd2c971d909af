/* Modules, their variables and their kernels, and launches. */
#include "base/files.h"
#include "remote/client/driver/client.h"
#include "remote/wire/image.h"

#include <fatbinary_section.h>
#include <stdlib.h>

static CUresult load(CUmodule *module, const void *image, size_t most)
{
    CUcontext context;
    struct object *object;
    TRY(current(&context));
    size_t bytes = image_bytes(image, MIN(most, MOST_IMAGE_BYTES));
    if (!bytes) {
        say("a module is damaged, or is larger than a GPU server's limit of %d MiB",
            MOST_IMAGE_BYTES >> 20);
        return CUDA_ERROR_INVALID_IMAGE;
    }
    TRY(object_new(context, KIND_MODULE, &object));
    struct cargo cargo = cargo_of(image, bytes);
    CUresult error = CALL(&context->link, module, &cargo, object->handle);
    if (error)
        object_forget(object);
    else
        *module = (CUmodule)object;
    return error;
}

EXPORT CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    const int wrapped = FATBINC_MAGIC;
    REQUIRE(module && image);
    if (strncmp(image, (const char *)&wrapped, sizeof wrapped) == 0)
        image = ((const __fatBinC_Wrapper_t *)image)->data;
    return load(module, image, SIZE_MAX);
}

EXPORT CUresult cuModuleLoadFatBinary(CUmodule *module, const void *fatCubin)
{
    return cuModuleLoadData(module, fatCubin);
}

/* The options tune the compiler or take its log, and are not forwarded. The logs are left empty. */
EXPORT CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned numOptions,
                                   CUjit_option *options, void **optionValues)
{
    REQUIRE(!numOptions || (options && optionValues));
    for (unsigned i = 0; i < numOptions; i++)
        if ((options[i] == CU_JIT_INFO_LOG_BUFFER || options[i] == CU_JIT_ERROR_LOG_BUFFER) &&
            optionValues[i])
            *(char *)optionValues[i] = '\0';
    return cuModuleLoadData(module, image);
}

EXPORT CUresult cuModuleLoad(CUmodule *module, const char *fname)
{
    size_t bytes;
    REQUIRE(module && fname);
    char *image = file_read(fname, &bytes);
    CUresult error = image ? load(module, image, bytes + 1) : CUDA_ERROR_FILE_NOT_FOUND;
    free(image);
    return error;
}

EXPORT CUresult cuModuleUnload(CUmodule hmod)
{
    struct object *module;
    TRY(object_check(hmod, KIND_MODULE, &module));
    variables_remove(module->context, module->handle);
    return object_destroy(module, KIND_MODULE);
}

EXPORT CUresult cuModuleGetGlobal(CUdeviceptr *dptr, size_t *bytes, CUmodule hmod, const char *name)
{
    struct object *module;
    TRY(object_check(hmod, KIND_MODULE, &module));
    REQUIRE(name);
    struct cargo cargo = cargo_of(name, strlen(name));
    TRY(CALL(&module->context->link, global, &cargo, module->handle));
    const uint64_t *values = cargo.answer.values;
    variable_add(module->context, (struct range){values[0], values[1], module->handle});
    if (dptr)
        *dptr = values[0];
    if (bytes)
        *bytes = values[1];
    return CUDA_SUCCESS;
}

static struct object *known_function(const struct object *module, const char *name)
{
    pthread_mutex_lock(&module->context->objects_lock);
    struct object *object = module->context->objects;
    while (object && (object->module != module || !same_text(object->name, name)))
        object = object->next;
    pthread_mutex_unlock(&module->context->objects_lock);
    return object;
}

static CUresult describe(struct object *function, const struct object *module, const char *name)
{
    struct signature signature;
    struct cargo cargo = cargo_of(name, strlen(name));
    cargo.room = &signature;
    cargo.room_bytes = sizeof signature;
    TRY(CALL(&module->context->link, function, &cargo, function->handle, module->handle));
    size_t bytes = cargo.answer.bytes;
    REQUIRE(bytes >= sizeof signature.attributes);
    function->parameter_count =
        (bytes - sizeof signature.attributes) / sizeof *signature.parameters;
    function->parameter_bytes = 0;
    for (int i = 0; i < function->parameter_count; i++)
        function->parameter_bytes =
            MAX(function->parameter_bytes,
                signature.parameters[i].offset + signature.parameters[i].bytes);
    REQUIRE(function->parameter_bytes <= MOST_PARAMETER_BYTES);
    if (!(function->signature = malloc(bytes)) || !(function->name = strdup(name)))
        return CUDA_ERROR_OUT_OF_MEMORY;
    memcpy(function->signature, &signature, bytes);
    pthread_mutex_lock(&module->context->objects_lock);
    function->module = module;
    pthread_mutex_unlock(&module->context->objects_lock);
    return CUDA_SUCCESS;
}

EXPORT CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    struct object *module;
    TRY(object_check(hmod, KIND_MODULE, &module));
    REQUIRE(hfunc && name);
    struct object *function = known_function(module, name);
    if (!function) {
        TRY(object_new(module->context, KIND_FUNCTION, &function));
        CUresult error = describe(function, module, name);
        if (error) {
            object_forget(function);
            return error;
        }
    }
    *hfunc = (CUfunction)function;
    return CUDA_SUCCESS;
}

EXPORT CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc)
{
    struct object *function;
    TRY(object_check(hfunc, KIND_FUNCTION, &function));
    REQUIRE(pi && (unsigned)attrib < FUNCTION_ATTRIBUTES);
    *pi = __atomic_load_n(&function->signature->attributes[attrib], __ATOMIC_RELAXED);
    return CUDA_SUCCESS;
}

EXPORT CUresult cuFuncSetAttribute(CUfunction hfunc, CUfunction_attribute attrib, int value)
{
    struct object *function;
    TRY(object_check(hfunc, KIND_FUNCTION, &function));
    REQUIRE((unsigned)attrib < FUNCTION_ATTRIBUTES);
    TRY(CALL(&function->context->link, tune, NULL, function->handle, attrib, value));
    __atomic_store_n(&function->signature->attributes[attrib], value, __ATOMIC_RELAXED);
    return CUDA_SUCCESS;
}

/* CUDA calls this a preference, which a driver is free to ignore. */
EXPORT CUresult cuFuncSetCacheConfig(CUfunction hfunc, CUfunc_cache config)
{
    struct object *function;
    REQUIRE(config <= CU_FUNC_CACHE_PREFER_EQUAL);
    return object_check(hfunc, KIND_FUNCTION, &function);
}

EXPORT CUresult cuFuncGetParamInfo(CUfunction func, size_t paramIndex, size_t *paramOffset,
                                   size_t *paramSize)
{
    struct object *function;
    TRY(object_check(func, KIND_FUNCTION, &function));
    REQUIRE(paramOffset && paramIndex < (size_t)function->parameter_count);
    *paramOffset = function->signature->parameters[paramIndex].offset;
    if (paramSize)
        *paramSize = function->signature->parameters[paramIndex].bytes;
    return CUDA_SUCCESS;
}

EXPORT CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *numBlocks, CUfunction func,
                                                            int blockSize, size_t dynamicSMemSize)
{
    struct object *function;
    struct cargo cargo = {0};
    TRY(object_check(func, KIND_FUNCTION, &function));
    REQUIRE(numBlocks);
    TRY(CALL(&function->context->link, occupancy, &cargo, function->handle, blockSize,
             dynamicSMemSize));
    *numBlocks = (int)cargo.answer.values[0];
    return CUDA_SUCCESS;
}

/* A launch gets no answer, so the mistakes that CUDA tells at once are looked for here. */
static CUresult check_shape(const struct object *function, const struct launch_request *shape)
{
    const int32_t *device = gpu_of(function->context->device)->attributes;
    uint64_t threads = 1;
    for (int i = 0; i < 3; i++) {
        REQUIRE(shape->grid[i] - 1 < (uint32_t)device[CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + i]);
        REQUIRE(shape->block[i] - 1 < (uint32_t)device[CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + i]);
        threads *= shape->block[i];
    }
    int32_t *own = function->signature->attributes;
    REQUIRE(threads <= (uint32_t)device[CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK]);
    REQUIRE(shape->shared_bytes <=
            (uint32_t)__atomic_load_n(&own[CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES],
                                      __ATOMIC_RELAXED));
    return threads <= (uint32_t)own[CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK]
               ? CUDA_SUCCESS
               : CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
}

static CUresult take_packed(void **extra, char *packed, size_t bytes)
{
    const void *buffer = NULL;
    const size_t *given = NULL;
    for (; *extra != CU_LAUNCH_PARAM_END; extra += 2) {
        if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER)
            buffer = extra[1];
        else if (*extra == CU_LAUNCH_PARAM_BUFFER_SIZE)
            given = extra[1];
    }
    REQUIRE(buffer && given && *given >= bytes);
    memcpy(packed, buffer, bytes);
    return CUDA_SUCCESS;
}

static CUresult pack(const struct object *function, void **parameters, void **extra, char *packed)
{
    memset(packed, 0, function->parameter_bytes);
    if (extra && !parameters)
        TRY(take_packed(extra, packed, function->parameter_bytes));
    for (int i = 0; i < function->parameter_count; i++) {
        char *at = packed + function->signature->parameters[i].offset;
        size_t bytes = function->signature->parameters[i].bytes;
        REQUIRE(parameters ? parameters[i] && !extra : extra != NULL);
        if (parameters)
            memcpy(at, parameters[i], bytes);
        uint64_t address;
        if (bytes == sizeof address && is_pinned(*(uint64_t *)memcpy(&address, at, bytes), NULL))
            return refuse("a kernel's use of pinned memory as mapped");
    }
    return CUDA_SUCCESS;
}

CUresult launch(CUfunction handle, struct launch_request shape, CUstream stream, void **parameters,
                void **extra)
{
    struct object *function;
    struct queue queue;
    char packed[MOST_PARAMETER_BYTES];
    TRY(object_check(handle, KIND_FUNCTION, &function));
    TRY(queue_of(stream, &queue));
    if (queue.context != function->context)
        return CUDA_ERROR_INVALID_HANDLE;
    TRY(check_shape(function, &shape));
    TRY(pack(function, parameters, extra, packed));
    shape.function = function->handle;
    shape.stream = queue.handle;
    struct cargo cargo = cargo_of(packed, function->parameter_bytes);
    return link_call(&queue.context->link, CALL_launch, &shape, &cargo);
}
