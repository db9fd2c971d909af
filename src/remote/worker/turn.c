/* Carries out share/pace.h on the GPU: takes turns, marks batches with events, and polls them. */
#include "base/clock.h"
#include "remote/worker/worker.h"

#include <time.h>

/* Polling spins for this long, and then naps so as to be late by a small part of the wait. */
static const double SPIN_S = 2e-3, NAP_PART = 1.0 / 128, LONGEST_NAP_S = 1e-3;
static const double TENDING_S = 200e-6, LONG_SLEEP_S = 1;
enum { POLLS_PER_NAP = 8 };

/* A batch ends with an event in each stream that it used. */
static struct markers {
    int count, passed;
    CUstream streams[MOST_BATCH_PIECES];
    CUevent events[MOST_BATCH_PIECES];
} markers[MOST_BATCHES];

static struct pace pace;
static uint64_t begun, finished;
static double tended_s;
static bool is_full;

static void close_batch(void)
{
    if (!pace.is_open)
        return;
    struct markers *batch = &markers[pace_newest(&pace)];
    for (int i = 0; i < batch->count; i++) {
        if (!batch->events[i])
            cuda.cuEventCreate(&batch->events[i], CU_EVENT_DISABLE_TIMING);
        /* Work that cannot be marked must not go unmeasured. */
        if (!batch->events[i] || cuda.cuEventRecord(batch->events[i], batch->streams[i]))
            cuda.cuStreamSynchronize(batch->streams[i]);
    }
    pace_close_batch(&pace);
}

static bool has_passed(struct markers *batch)
{
    for (; batch->passed < batch->count; batch->passed++)
        if (batch->events[batch->passed] &&
            cuda.cuEventQuery(batch->events[batch->passed]) == CUDA_ERROR_NOT_READY)
            return false;
    return true;
}

void turn_look(void)
{
    close_batch();
    for (; pace.count && has_passed(&markers[pace.oldest]); finished++)
        pace_finish_batch(&pace, clock_seconds());
}

static void do_duty(double now_s)
{
    struct usage usage;
    enum duty duty = pace_duty(&pace, now_s, &usage);
    if (duty == DUTY_RELEASE)
        errand_tell(&(struct errand){.kind = ERRAND_RELEASE, .usage = usage});
    else if (duty == DUTY_REPORT)
        pace.must_yield =
            !errand_verdict((struct errand){.kind = ERRAND_REPORT, .usage = usage}).allowed;
}

void turn_tend(void)
{
    turn_look();
    do_duty(tended_s = clock_seconds());
}

/* Or a client could keep the turn by a flood of other calls. */
void turn_tend_if_due(void)
{
    if (pace.holds && clock_seconds() > tended_s + TENDING_S)
        turn_tend();
}

static double nap_s(void)
{
    static unsigned polls;
    double waited_s = clock_seconds() - pace.changed_s;
    return waited_s < SPIN_S || ++polls % POLLS_PER_NAP ? 0
                                                        : MIN(NAP_PART * waited_s, LONGEST_NAP_S);
}

void turn_pause(void)
{
    /* With no batch in flight it waits for a copy, which is short. */
    double seconds = pace.count ? nap_s() : 0;
    if (seconds > 0)
        nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * seconds)}, NULL);
}

double turn_idle(void)
{
    if (pace.holds)
        turn_tend();
    return !pace.holds  ? LONG_SLEEP_S
           : pace.count ? nap_s()
                        : MAX(pace_linger_end_s(&pace) - clock_seconds(), 0);
}

static void wait_for_room(void)
{
    for (;;) {
        double now_s = clock_seconds();
        pace_arrive(&pace, now_s);
        do_duty(now_s);
        if (!pace.holds) {
            errand_verdict((struct errand){.kind = ERRAND_TURN});
            pace_begin_turn(&pace, clock_seconds());
        }
        if (pace_has_room(&pace))
            return;
        turn_pause();
        turn_look();
    }
}

void turn_begin_work(CUstream stream, struct cost *cost, double size)
{
    wait_for_room();
    bool is_new = !pace.is_open;
    is_full = pace_submit(&pace, cost, size, tended_s = clock_seconds());
    struct markers *batch = &markers[pace_newest(&pace)];
    if (is_new) {
        batch->count = batch->passed = 0;
        begun++;
    }
    for (int i = 0; i < batch->count; i++)
        if (batch->streams[i] == stream)
            return;
    batch->streams[batch->count++] = stream;
}

CUresult turn_end_work(CUresult result)
{
    if (is_full)
        close_batch();
    return result;
}

/* The driver prints for kernels only in a call that blocks, so each wait ends with one. */
CUresult turn_await(CUevent event)
{
    for (turn_look(); cuda.cuEventQuery(event) == CUDA_ERROR_NOT_READY; turn_pause())
        turn_tend();
    return cuda.cuEventSynchronize(event);
}

CUresult turn_drain(void)
{
    for (turn_look(); pace.count; turn_pause())
        turn_tend();
    return cuda.cuCtxSynchronize();
}

void turn_leave(void)
{
    turn_drain();
    pace.must_yield = true;
    turn_tend();
}

uint64_t turn_batches_begun(void)
{
    return begun;
}

uint64_t turn_batches_finished(void)
{
    return finished;
}
