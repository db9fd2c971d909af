/* Runs queued work as late as the rules allow: only what a wait needs, on the waiting thread,
 * choosing between streams by the seed. A device runs one piece of work at a time. */
#include "driver/driver.h"

#include <stdlib.h>

/* A real driver's queues fill too, and then the caller waits. */
enum { MOST_QUEUED = 1024 };

CUstream streams;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;

struct mark stream_end(CUstream stream)
{
    return (struct mark){stream, stream->queued};
}

bool mark_is_reached(struct mark mark)
{
    return !mark.stream || mark.stream->done >= mark.count;
}

void marks_add(struct marks *marks, struct mark mark)
{
    if (mark_is_reached(mark))
        return;
    marks->items = must(reallocarray(marks->items, marks->count + 1, sizeof mark));
    marks->items[marks->count++] = mark;
}

static bool all_reached(const struct marks *marks)
{
    for (int i = 0; i < marks->count; i++)
        if (!mark_is_reached(marks->items[i]))
            return false;
    return true;
}

void marks_add_implicit(struct marks *marks, CUstream stream)
{
    CUstream legacy = stream->context->legacy;
    if (stream != legacy) {
        if (stream->blocking)
            marks_add(marks, stream_end(legacy));
        return;
    }
    for (CUstream other = streams; other; other = other->next)
        if (other->context == stream->context && other->blocking && other != legacy)
            marks_add(marks, stream_end(other));
}

/* Returns whether any stream is now needed further than before. */
static bool need(const struct marks *marks)
{
    bool raised = false;
    for (int i = 0; i < marks->count; i++) {
        struct mark mark = marks->items[i];
        raised |= mark.count > mark.stream->needed;
        mark.stream->needed = MAX(mark.stream->needed, mark.count);
    }
    return raised;
}

static void find_needed_work(const struct marks *goals)
{
    for (CUstream stream = streams; stream; stream = stream->next)
        stream->needed = stream->done;
    for (bool raised = need(goals); raised;) {
        raised = false;
        for (CUstream stream = streams; stream; stream = stream->next) {
            const struct work *work = stream->first;
            for (uint64_t count = stream->done; count < stream->needed; count++, work = work->next)
                raised |= need(&work->after);
        }
    }
}

/* Returns null if all that could run is on devices that other threads are running. */
static CUstream choose_stream(const struct marks *goals)
{
    find_needed_work(goals);
    CUstream chosen = NULL;
    uint64_t candidates = 0;
    for (CUstream stream = streams; stream; stream = stream->next)
        if (stream->needed > stream->done && !stream->context->busy &&
            all_reached(&stream->first->after) && next_random(&options.seed) % ++candidates == 0)
            chosen = stream;
    return chosen;
}

/* After a fault, the rest of a context's work is dropped. */
static void run_first(CUstream stream)
{
    struct work *work = stream->first;
    CUcontext context = stream->context;
    if (work->run && !context->fault) {
        context->busy = true;
        pthread_mutex_unlock(&driver_lock);
        CUresult result = work->run(work);
        pthread_mutex_lock(&driver_lock);
        context->busy = false;
        context->fault = result;
    }
    stream->first = work->next;
    stream->done++;
    if (!work->run)
        events_stamp((struct mark){stream, stream->done});
    free(work->after.items);
    free(work);
    pthread_cond_broadcast(&progress);
}

void queue_finish(struct marks *marks)
{
    while (!all_reached(marks)) {
        CUstream stream = choose_stream(marks);
        if (stream)
            run_first(stream);
        else
            pthread_cond_wait(&progress, &driver_lock);
    }
    free(marks->items);
}

CUresult queue_finish_mark(struct mark mark)
{
    struct marks marks = {0};
    marks_add(&marks, mark);
    queue_finish(&marks);
    return mark.stream ? mark.stream->context->fault : CUDA_SUCCESS;
}

/* The first query about some work runs nothing, so a caller that ignores the answer fails.
 * Each later one runs a piece, so a loop of queries ends. */
bool queue_poll(struct marks *marks)
{
    bool asked_before = true;
    for (int i = 0; i < marks->count; i++) {
        struct mark mark = marks->items[i];
        asked_before &= mark.stream->polled >= mark.count;
        mark.stream->polled = MAX(mark.stream->polled, mark.count);
    }
    CUstream stream = asked_before ? choose_stream(marks) : NULL;
    if (stream)
        run_first(stream);
    bool reached = all_reached(marks);
    free(marks->items);
    return reached;
}

static struct mark last_use(CUstream stream, const void *allocation)
{
    struct mark mark = {stream, stream->done};
    uint64_t count = stream->done + 1;
    for (const struct work *work = stream->first; work && allocation; work = work->next, count++)
        if (work->uses[0] == allocation || work->uses[1] == allocation)
            mark.count = count;
    return mark;
}

void queue_drain(uint32_t devices, const void *allocation)
{
    struct marks marks = {0};
    for (CUstream stream = streams; stream; stream = stream->next)
        marks_add(&marks, devices >> stream->context->device & 1 ? stream_end(stream)
                                                                 : last_use(stream, allocation));
    queue_finish(&marks);
}

static void note_pending_work(CUstream stream)
{
    int ahead = 0, beside = 0;
    for (CUstream other = streams; other; other = other->next)
        for (const struct work *work = other->first; work; work = work->next)
            if (work->run && other->context == stream->context)
                ++*(other == stream ? &ahead : &beside);
    note(" ahead=%d pending=%d", ahead, beside);
}

struct mark queue_add(CUstream stream, struct work *work)
{
    if (work->run && options.log >= 0)
        note_pending_work(stream);
    marks_add_implicit(&work->after, stream);
    *(stream->first ? &stream->last->next : &stream->first) = work;
    stream->last = work;
    struct mark mark = {stream, ++stream->queued};
    if (work->run && mark.count - stream->done > MOST_QUEUED)
        queue_finish_mark((struct mark){stream, mark.count - MOST_QUEUED / 2});
    return mark;
}
