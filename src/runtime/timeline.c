#include "runtime/timeline.h"

#include "base/clock.h"
#include "base/common.h"
#include "runtime/runtime.h"

#include <pthread.h>
#include <stdlib.h>

/* On each rank, for a report and for a trace. */
enum { MOST_REPORTED = 1 << 13, MOST_TRACED = 1 << 17 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct span_record *own;
static int own_count;
static double origin_s; /* on this rank's clock; 0 on rank 0 */

static bool is_same_track(const struct span_record *a, const struct span_record *b)
{
    return a->rank == b->rank && a->device == b->device && a->loop == b->loop;
}

static int by_track(const void *left, const void *right)
{
    const struct span_record *a = left, *b = right;
    if (a->rank != b->rank || a->device != b->device)
        return a->rank != b->rank ? a->rank - b->rank : a->device - b->device;
    if (a->loop != b->loop)
        return a->loop < b->loop ? -1 : 1;
    return (a->start_s > b->start_s) - (a->start_s < b->start_s);
}

static void join(struct span_record *span, const struct span_record *next)
{
    span->start_s = MIN(span->start_s, next->start_s);
    span->end_s = MAX(span->end_s, next->end_s);
    span->iterations += next->iterations;
}

/* Joins those that end within one window of time, so that no stretch of the run loses more detail
 * than another. */
int timeline_thin(struct span_record *spans, int count, int most)
{
    if (count <= most)
        return count;
    qsort(spans, (size_t)count, sizeof *spans, by_track);
    double first_s = 1e300, last_s = -1e300;
    for (int i = 0; i < count; i++) {
        first_s = MIN(first_s, spans[i].start_s);
        last_s = MAX(last_s, spans[i].end_s);
    }
    for (long windows = most; count > most && windows; windows /= 2) {
        double window_s = (last_s - first_s) / (double)windows;
        int kept = 1;
        for (int i = 1; i < count; i++) {
            struct span_record *last = &spans[kept - 1];
            if (is_same_track(last, &spans[i]) && spans[i].end_s - last->start_s <= window_s) {
                join(last, &spans[i]);
                last->is_joined = true;
            } else {
                spans[kept++] = spans[i];
            }
        }
        count = kept;
    }
    return MIN(count, most);
}

/* A team's threads each tell of their own part, and those overlap. */
void timeline_note(const struct yoke_loop *loop, int device, double start_s, double end_s,
                   long iterations)
{
    struct span_record span = {loop->hash, runtime.rank, device, start_s, end_s, iterations, false};
    int most = *runtime.settings.trace ? MOST_TRACED : MOST_REPORTED;
    if (atomic_load(&runtime.detached))
        return;
    pthread_mutex_lock(&lock);
    own = own ? own : calloc((size_t)most, sizeof *own);
    if (own && own_count && is_same_track(&own[own_count - 1], &span) &&
        start_s < own[own_count - 1].end_s) {
        join(&own[own_count - 1], &span);
    } else if (own) {
        own_count = own_count < most ? own_count : timeline_thin(own, own_count, most / 2);
        own[own_count++] = span;
    }
    pthread_mutex_unlock(&lock);
}

/* The message that came quickest tells the most. */
void timeline_set_clock(double sent_s)
{
    double latest_s = clock_seconds() - sent_s;
    origin_s = origin_s ? MIN(origin_s, latest_s) : latest_s;
}

void timeline_record(struct record *record)
{
    double zero_s = origin_s ? origin_s : runtime.start_s;
    pthread_mutex_lock(&lock);
    for (int i = 0; i < own_count; i++) {
        own[i].start_s = MAX(own[i].start_s - zero_s, 0);
        own[i].end_s = MAX(own[i].end_s - zero_s, 0);
    }
    record_add_spans(record, own, own_count);
    own_count = 0;
    pthread_mutex_unlock(&lock);
}
