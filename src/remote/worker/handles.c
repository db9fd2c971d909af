/* The objects that the client has numbered: making streams and events, and destroying any. */
#include "remote/worker/worker.h"

#include <stdlib.h>

static struct object *objects[MOST_HANDLES];
static uint32_t highest;

struct object *object_new(uint32_t handle)
{
    if (!handle || handle >= MOST_HANDLES)
        return NULL;
    if (!objects[handle])
        objects[handle] = calloc(1, sizeof(struct object));
    highest = MAX(highest, handle);
    return object_find(handle, KIND_NONE);
}

struct object *object_find(uint32_t handle, enum kind kind)
{
    struct object *object = handle < MOST_HANDLES ? objects[handle] : NULL;
    return object && object->kind == kind ? object : NULL;
}

bool stream_find(uint32_t handle, CUstream *stream)
{
    const struct object *object = object_find(handle, KIND_STREAM);
    *stream = object ? object->real : NULL;
    return object || !handle;
}

SERVE(stream_create)
{
    struct object *object = object_new(request->handle);
    CUstream stream;
    CUresult error =
        object ? cuda.cuStreamCreateWithPriority(&stream, request->flags, request->priority)
               : CUDA_ERROR_INVALID_HANDLE;
    if (!error)
        *object = (struct object){.kind = KIND_STREAM, .real = stream};
    return error;
}

SERVE(event_create)
{
    struct object *object = object_new(request->handle);
    CUevent event;
    CUresult error = object ? cuda.cuEventCreate(&event, request->flags & CU_EVENT_DISABLE_TIMING)
                            : CUDA_ERROR_INVALID_HANDLE;
    if (!error)
        *object = (struct object){.kind = KIND_EVENT, .real = event};
    return error;
}

static void forget(struct object *object)
{
    free(object->offsets);
    *object = (struct object){0};
}

static CUresult unload(uint32_t handle, const struct object *module)
{
    turn_drain();
    for (uint32_t i = 1; i <= highest; i++)
        if (object_find(i, KIND_FUNCTION) && objects[i]->module == handle)
            forget(objects[i]);
    variables_remove(handle);
    CUresult error = cuda.cuModuleUnload(module->real);
    if (!error)
        quota_return(module->charged_bytes);
    return error;
}

SERVE(destroy)
{
    struct object *object;
    CUresult error = CUDA_SUCCESS;
    if ((object = object_find(request->handle, KIND_STREAM))) {
        turn_look(); /* the open batch may need a marker in it */
        error = cuda.cuStreamDestroy(object->real);
    } else if ((object = object_find(request->handle, KIND_EVENT))) {
        error = cuda.cuEventDestroy(object->real);
    } else if ((object = object_find(request->handle, KIND_MODULE))) {
        error = unload(request->handle, object);
    } else if ((object = object_find(request->handle, KIND_BLAS))) {
        turn_drain();
        blas_destroy(object->real);
    } else {
        return CUDA_ERROR_INVALID_HANDLE;
    }
    forget(object);
    return error;
}
