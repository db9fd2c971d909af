#include "remote/share/pace.h"

#include "base/common.h"

static const double SLICE_S = 5e-3, BATCH_S = 0.5e-3, LINGER_S = 0.5e-3;

/* More goes in while less than this is in flight, so kernels of 1 ms follow with no gap. */
static const double FLIGHT_S = 1.5e-3;

enum { MOST_LONG_PAUSES = 8 };

void pace_arrive(struct pace *pace, double now_s)
{
    if (pace->emptied_s > 0) {
        bool was_long = now_s - pace->emptied_s > LINGER_S;
        pace->long_pauses = was_long ? MIN(pace->long_pauses + 1, MOST_LONG_PAUSES) : 0;
    }
    pace->emptied_s = 0;
}

void pace_begin_turn(struct pace *pace, double now_s)
{
    pace->holds = true;
    pace->must_yield = false;
    pace->changed_s = pace->reported_s = now_s;
}

int pace_newest(const struct pace *pace)
{
    return (pace->oldest + pace->count - 1) % MOST_BATCHES;
}

bool pace_has_room(const struct pace *pace)
{
    double flying_s = 0;
    for (int i = 0; i < pace->count; i++)
        flying_s += pace->batches[(pace->oldest + i) % MOST_BATCHES].expected_s;
    return pace->holds && !pace->must_yield && flying_s < FLIGHT_S &&
           (pace->is_open || pace->count < MOST_BATCHES);
}

/* Unknown work is taken to be long, so that nothing follows it until it has been measured. */
static double expect(const struct cost *cost, double size)
{
    return cost->seconds > 0 ? cost->seconds * MAX(size / cost->size, 1) : FLIGHT_S;
}

bool pace_submit(struct pace *pace, struct cost *cost, double size, double now_s)
{
    if (!pace->count)
        pace->changed_s = now_s;
    pace->count += !pace->is_open;
    struct batch *batch = &pace->batches[pace_newest(pace)];
    if (!pace->is_open)
        batch->count = batch->expected_s = 0;
    pace->is_open = true;
    pace->emptied_s = 0;
    size = MAX(size, 1);
    batch->pieces[batch->count].cost = cost;
    batch->pieces[batch->count].size = size;
    batch->expected_s += batch->pieces[batch->count].expected_s = expect(cost, size);
    return ++batch->count == MOST_BATCH_PIECES || batch->expected_s >= BATCH_S;
}

void pace_close_batch(struct pace *pace)
{
    pace->is_open = false;
}

/* A batch seen to end just after the one before it has not taken no time. So an estimate rises
 * at once, but falls only by steps. */
void pace_finish_batch(struct pace *pace, double now_s)
{
    const struct batch *batch = &pace->batches[pace->oldest];
    double taken_s = now_s - pace->changed_s, scale = MAX(taken_s / batch->expected_s, 0.25);
    for (int i = 0; i < batch->count; i++)
        *batch->pieces[i].cost =
            (struct cost){scale * batch->pieces[i].expected_s + 1e-9, batch->pieces[i].size};
    pace->busy_s += taken_s;
    pace->changed_s = now_s;
    pace->oldest = (pace->oldest + 1) % MOST_BATCHES;
    if (!--pace->count)
        pace->emptied_s = now_s;
}

double pace_linger_end_s(const struct pace *pace)
{
    return pace->changed_s + (pace->long_pauses < MOST_LONG_PAUSES ? LINGER_S : 0);
}

/* A slice ends only when a batch does, so that a report is also a sign of life. */
enum duty pace_duty(struct pace *pace, double now_s, struct usage *usage)
{
    if (!pace->holds)
        return DUTY_NONE;
    bool releases = !pace->count && (pace->must_yield || now_s >= pace_linger_end_s(pace));
    double until_s = releases ? now_s : pace->changed_s;
    if (!releases && (pace->must_yield || until_s - pace->reported_s < SLICE_S))
        return DUTY_NONE;
    *usage = (struct usage){pace->busy_s, until_s - pace->reported_s};
    pace->busy_s = 0;
    pace->reported_s = until_s;
    pace->holds = !releases;
    return releases ? DUTY_RELEASE : DUTY_REPORT;
}
