/* Numbers a context's objects, so that making one needs no answer from the worker. */
#include "remote/client/driver/client.h"
#include "remote/client/forward.h"

#include <stdlib.h>

static struct object *take_object(CUcontext context)
{
    struct object *object = context->free_objects;
    if (object) {
        context->free_objects = object->next_free;
    } else if (context->handle_count + 1 < MOST_HANDLES && (object = calloc(1, sizeof *object))) {
        object->handle = ++context->handle_count;
        object->context = context;
        object->next = context->objects;
        context->objects = object;
    }
    return object;
}

CUresult object_new(CUcontext context, enum kind kind, struct object **object)
{
    pthread_mutex_lock(&context->objects_lock);
    if ((*object = take_object(context)))
        (*object)->kind = kind;
    pthread_mutex_unlock(&context->objects_lock);
    return *object ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult object_check(const void *handle, enum kind kind, struct object **object)
{
    *object = (struct object *)handle;
    bool is_address = (uintptr_t)handle > (uintptr_t)CU_STREAM_PER_THREAD;
    return is_address && (*object)->kind == kind ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

static void clear(struct object *object)
{
    free(object->name);
    free(object->signature);
    object->name = NULL;
    object->signature = NULL;
    object->module = NULL;
    object->kind = KIND_NONE;
}

static void recycle(struct object *object)
{
    clear(object);
    object->next_free = object->context->free_objects;
    object->context->free_objects = object;
}

void object_forget(struct object *object)
{
    CUcontext context = object->context;
    pthread_mutex_lock(&context->objects_lock);
    if (object->kind == KIND_MODULE)
        for (struct object *other = context->objects; other; other = other->next)
            if (other->module == object)
                recycle(other);
    if (object->kind != KIND_NONE)
        recycle(object);
    pthread_mutex_unlock(&context->objects_lock);
}

CUresult object_destroy(void *handle, enum kind kind)
{
    struct object *object;
    TRY(object_check(handle, kind, &object));
    CUresult error = CALL(&object->context->link, destroy, NULL, object->handle);
    object_forget(object);
    return error;
}

/* They are not used again, since the program may well destroy them after a reset. */
void objects_forget_all(CUcontext context)
{
    pthread_mutex_lock(&context->objects_lock);
    for (struct object *object = context->objects; object && object->handle;
         object = object->next) {
        clear(object);
        object->handle = 0;
    }
    context->free_objects = NULL;
    context->handle_count = 0;
    pthread_mutex_unlock(&context->objects_lock);
}

EXPORT CUresult yoke_blas_create(void **handle, int *status)
{
    CUcontext context;
    struct object *object;
    struct cargo cargo = {0};
    TRY(current(&context));
    TRY(object_new(context, KIND_BLAS, &object));
    CUresult error = CALL(&context->link, blas_create, &cargo, object->handle);
    *status = cargo.answer.blas_status;
    *handle = object;
    if (error || *status)
        object_forget(object);
    return error;
}

EXPORT CUresult yoke_blas_destroy(void *handle)
{
    return object_destroy(handle, KIND_BLAS);
}

EXPORT CUresult yoke_blas_run(void *handle, struct blas_order *order)
{
    struct object *object;
    TRY(object_check(handle, KIND_BLAS, &object));
    struct queue queue = {object->context, 0};
    if (order->stream)
        TRY(queue_of(order->stream, &queue));
    if (queue.context != object->context)
        return CUDA_ERROR_INVALID_HANDLE;
    order->call.handle = object->handle;
    order->call.stream = queue.handle;
    struct cargo cargo = cargo_of(order->arguments, order->count * sizeof *order->arguments);
    CUresult error =
        link_call(&queue.context->link, order->awaits_answer ? CALL_blas_ask : CALL_blas,
                  &order->call, &cargo);
    order->answer = cargo.answer;
    return error;
}
