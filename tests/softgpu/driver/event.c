/* Events: points in a stream that the host and other streams can wait for. */
#include "driver/driver.h"

#include <stdlib.h>
#include <time.h>

struct CUevent_st {
    CUevent next;
    CUcontext context;
    bool timed;
    struct mark mark; /* with no stream until it is recorded */
    struct timespec reached;
};

static CUevent events;

void events_stamp(struct mark reached)
{
    for (CUevent event = events; event; event = event->next)
        if (event->mark.stream == reached.stream && event->mark.count == reached.count)
            clock_gettime(CLOCK_MONOTONIC, &event->reached);
}

/* Returns null, having complained, if the event does not exist. */
static CUevent *link_to(CUevent event)
{
    for (CUevent *link = &events; *link; link = &(*link)->next)
        if (*link == event)
            return link;
    complain("%p is not a live event", (void *)event);
    return NULL;
}

static void unlink_event(CUevent *link)
{
    CUevent event = *link;
    *link = event->next;
    free(event);
}

void events_free_all(CUcontext context)
{
    for (CUevent *link = &events; *link;) {
        if ((*link)->context == context)
            unlink_event(link);
        else
            link = &(*link)->next;
    }
}

EXPORT CUresult cuEventCreate(CUevent *phEvent, unsigned Flags)
{
    ENTER(NEEDS_CONTEXT);
    if (!phEvent || Flags & ~(CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING))
        return leave(CUDA_ERROR_INVALID_VALUE);
    CUevent event = must(malloc(sizeof *event));
    *event = (struct CUevent_st){
        .next = events, .context = context_current(), .timed = !(Flags & CU_EVENT_DISABLE_TIMING)};
    *phEvent = events = event;
    return leave(CUDA_SUCCESS);
}

EXPORT CUresult cuEventDestroy(CUevent hEvent)
{
    ENTER(NEEDS_CONTEXT);
    CUevent *link = link_to(hEvent);
    if (!link)
        return leave(CUDA_ERROR_INVALID_HANDLE);
    unlink_event(link);
    return leave(CUDA_SUCCESS);
}

EXPORT CUresult cuEventRecord(CUevent hEvent, CUstream hStream)
{
    ENTER(NEEDS_CONTEXT);
    CUresult error = link_to(hEvent) ? stream_resolve(&hStream) : CUDA_ERROR_INVALID_HANDLE;
    if (error)
        return leave(error);
    if (hEvent->context != hStream->context)
        return leave(MISUSE(CUDA_ERROR_INVALID_HANDLE, "the event is of another context"));
    hEvent->mark = queue_add(hStream, must(calloc(1, sizeof(struct work))));
    return leave(CUDA_SUCCESS);
}

EXPORT CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned Flags)
{
    ENTER(NEEDS_CONTEXT);
    if (Flags)
        return leave(CUDA_ERROR_INVALID_VALUE);
    CUresult error = link_to(hEvent) ? stream_resolve(&hStream) : CUDA_ERROR_INVALID_HANDLE;
    if (error)
        return leave(error);
    struct work *wait = must(calloc(1, sizeof *wait));
    marks_add(&wait->after, hEvent->mark);
    queue_add(hStream, wait);
    return leave(CUDA_SUCCESS);
}

EXPORT CUresult cuEventSynchronize(CUevent hEvent)
{
    ENTER(NEEDS_CONTEXT);
    return leave(link_to(hEvent) ? queue_finish_mark(hEvent->mark) : CUDA_ERROR_INVALID_HANDLE);
}

EXPORT CUresult cuEventQuery(CUevent hEvent)
{
    ENTER(NEEDS_CONTEXT);
    if (!link_to(hEvent))
        return leave(CUDA_ERROR_INVALID_HANDLE);
    CUcontext context = hEvent->context;
    struct marks marks = {0};
    marks_add(&marks, hEvent->mark);
    return leave(queue_poll(&marks) ? context->fault : CUDA_ERROR_NOT_READY);
}

static bool has_time(CUevent event)
{
    return link_to(event) && event->timed && event->mark.stream;
}

EXPORT CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd)
{
    ENTER(NEEDS_CONTEXT);
    if (!pMilliseconds)
        return leave(CUDA_ERROR_INVALID_VALUE);
    if (!has_time(hStart) || !has_time(hEnd) || hStart->context != hEnd->context)
        return leave(MISUSE(CUDA_ERROR_INVALID_HANDLE,
                            "it needs two timed and recorded events of one context"));
    if (!mark_is_reached(hStart->mark) || !mark_is_reached(hEnd->mark))
        return leave(CUDA_ERROR_NOT_READY);
    *pMilliseconds = (float)((double)(hEnd->reached.tv_sec - hStart->reached.tv_sec) * 1e3 +
                             (double)(hEnd->reached.tv_nsec - hStart->reached.tv_nsec) / 1e6);
    return leave(CUDA_SUCCESS);
}
