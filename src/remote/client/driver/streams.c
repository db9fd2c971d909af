/* Streams and events. */
#include "remote/client/driver/client.h"

#include <stdlib.h>

/* A thread's own default stream in one context. */
struct own_stream {
    struct own_stream *next;
    uint64_t context_id;
    struct object *stream;
};

static pthread_key_t own_streams;

static void destroy_own_streams(void *first)
{
    for (struct own_stream *own = first, *next; own; own = next) {
        next = own->next;
        object_destroy(own->stream, KIND_STREAM);
        free(own);
    }
}

static void make_key(void)
{
    pthread_key_create(&own_streams, destroy_own_streams);
}

static CUresult find_own_stream(CUcontext context, CUstream *stream)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    struct own_stream *first = pthread_getspecific(own_streams), *own = first;
    while (own && own->context_id != context->id)
        own = own->next;
    if (own) {
        *stream = (CUstream)own->stream;
        return CUDA_SUCCESS;
    }
    TRY(cuStreamCreate(stream, CU_STREAM_DEFAULT));
    if (!(own = malloc(sizeof *own)))
        return CUDA_ERROR_OUT_OF_MEMORY;
    *own = (struct own_stream){first, context->id, (struct object *)*stream};
    pthread_setspecific(own_streams, own);
    return CUDA_SUCCESS;
}

/* `object` is null for the legacy stream. */
static CUresult resolve(CUstream stream, CUcontext *context, struct object **object)
{
    *object = NULL;
    if (!stream || stream == CU_STREAM_LEGACY)
        return current(context);
    if (stream == CU_STREAM_PER_THREAD) {
        TRY(current(context));
        TRY(find_own_stream(*context, &stream));
    }
    TRY(object_check(stream, KIND_STREAM, object));
    *context = (*object)->context;
    return CUDA_SUCCESS;
}

CUresult queue_of(CUstream stream, struct queue *queue)
{
    struct object *object;
    TRY(resolve(stream, &queue->context, &object));
    queue->handle = object ? object->handle : 0;
    return CUDA_SUCCESS;
}

CUresult queue_wait(struct queue queue, bool only_asks)
{
    return link_wait(&queue.context->link, WAIT_STREAM, queue.handle, only_asks);
}

CUresult stream_describe(CUstream stream, CUcontext *context, unsigned *flags, int *priority)
{
    struct object *object;
    REQUIRE(context && flags && priority);
    TRY(resolve(stream, context, &object));
    *flags = object ? object->flags : 0;
    *priority = object ? object->priority : 0;
    return CUDA_SUCCESS;
}

EXPORT CUresult cuStreamCreateWithPriority(CUstream *phStream, unsigned flags, int priority)
{
    CUcontext context;
    struct object *object;
    int least = 0, greatest = 0;
    TRY(current(&context));
    REQUIRE(phStream && !(flags & ~CU_STREAM_NON_BLOCKING));
    if (priority)
        TRY(cuCtxGetStreamPriorityRange(&least, &greatest));
    TRY(object_new(context, KIND_STREAM, &object));
    object->flags = flags;
    object->priority = MAX(greatest, MIN(priority, least));
    *phStream = (CUstream)object;
    return CALL(&context->link, stream_create, NULL, object->handle, flags, object->priority);
}

EXPORT CUresult cuStreamCreate(CUstream *phStream, unsigned Flags)
{
    return cuStreamCreateWithPriority(phStream, Flags, 0);
}

EXPORT CUresult cuStreamDestroy(CUstream hStream)
{
    return object_destroy(hStream, KIND_STREAM);
}

EXPORT CUresult cuEventCreate(CUevent *phEvent, unsigned Flags)
{
    CUcontext context;
    struct object *object;
    TRY(current(&context));
    if (Flags & CU_EVENT_INTERPROCESS)
        return refuse("an interprocess event");
    REQUIRE(phEvent && !(Flags & ~(CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING)));
    TRY(object_new(context, KIND_EVENT, &object));
    *phEvent = (CUevent)object;
    return CALL(&context->link, event_create, NULL, object->handle, Flags);
}

EXPORT CUresult cuEventDestroy(CUevent hEvent)
{
    return object_destroy(hEvent, KIND_EVENT);
}

CUresult event_record(CUevent event, CUstream stream)
{
    struct object *object;
    struct queue queue;
    TRY(object_check(event, KIND_EVENT, &object));
    TRY(queue_of(stream, &queue));
    if (queue.context != object->context)
        return CUDA_ERROR_INVALID_HANDLE;
    return CALL(&queue.context->link, record, NULL, object->handle, queue.handle);
}

/* One worker knows nothing of another's events, so then the host waits. */
CUresult event_follow(CUstream stream, CUevent event)
{
    struct object *object;
    struct queue queue;
    TRY(object_check(event, KIND_EVENT, &object));
    TRY(queue_of(stream, &queue));
    return queue.context == object->context
               ? CALL(&queue.context->link, follow, NULL, object->handle, queue.handle)
               : cuEventSynchronize(event);
}

static CUresult event_wait(CUevent event, bool only_asks)
{
    struct object *object;
    TRY(object_check(event, KIND_EVENT, &object));
    return link_wait(&object->context->link, WAIT_EVENT, object->handle, only_asks);
}

EXPORT CUresult cuEventSynchronize(CUevent hEvent)
{
    return event_wait(hEvent, false);
}

EXPORT CUresult cuEventQuery(CUevent hEvent)
{
    return event_wait(hEvent, true);
}

EXPORT CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd)
{
    struct object *start, *end;
    struct cargo cargo = {0};
    REQUIRE(pMilliseconds);
    TRY(object_check(hStart, KIND_EVENT, &start));
    TRY(object_check(hEnd, KIND_EVENT, &end));
    if (start->context != end->context)
        return CUDA_ERROR_INVALID_HANDLE;
    TRY(CALL(&start->context->link, elapsed, &cargo, start->handle, end->handle));
    memcpy(pMilliseconds, cargo.answer.values, sizeof *pMilliseconds);
    return CUDA_SUCCESS;
}

/* Programs built before CUDA 12.8 call it by this name. */
#undef cuEventElapsedTime
EXPORT CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd)
{
    return cuEventElapsedTime_v2(pMilliseconds, hStart, hEnd);
}
