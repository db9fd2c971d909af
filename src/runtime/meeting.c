#include "runtime/meeting.h"

#include "base/clock.h"
#include "base/common.h"
#include "base/status.h"
#include "runtime/heat.h"
#include "runtime/share.h"

#include <pthread.h>
#include <stdatomic.h>

enum { MOST_MISSED = 12 };

/* A thread waits this part of the launch's own time. Where the settings demand sharing it waits
 * longer: with no barrier after the loop the others may be waiting for it, so not much longer. */
static const double PATIENCE = 1.0 / 8, SHORTEST_WAIT_S = 5e-5;
static const double DEMANDED_WAIT_S = 2, DEMANDED_NOWAIT_S = 0.05;

/* Where the result depends on the meeting, this many times as long. */
enum { EXACT_PATIENCE = 30 };

enum stage { GATHERING, WORKING, FINISHED, CANCELLED };

/* It lives on the stack of its *host*, the first thread to come, which runs the launch. */
struct meeting {
    const struct launch *launch;
    const void *identity;
    _Atomic enum stage stage;
    atomic_int guests, forks, working;
    thread_work *work;
    void *context;
    int threads;
};

/* Only one launch at a time can have the other devices, so one meeting at a time gathers. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct meeting *gathering;

static bool is_same_launch(const struct meeting *meeting, const struct launch *launch,
                           const void *identity)
{
    const struct iterations *a = &meeting->launch->iterations, *b = &launch->iterations;
    return meeting->identity == identity && meeting->launch->threads == launch->threads &&
           memcmp(a->counts, b->counts, (size_t)a->loop->dimensions * sizeof *a->counts) == 0 &&
           memcmp(a->arguments, b->arguments,
                  (size_t)a->loop->argument_count * sizeof *a->arguments) == 0;
}

static void stop_gathering(enum stage stage)
{
    gathering->stage = stage;
    gathering = NULL;
}

/* Returns this thread's seat in `*joined`, which is 0 for the host, or -1 if it has none. */
static int take_seat(struct meeting *own, struct meeting **joined)
{
    int seat = -1;
    pthread_mutex_lock(&lock);
    *joined = gathering;
    if (!gathering) {
        *joined = gathering = own;
        seat = 0;
    } else if (gathering->launch->iterations.loop == own->launch->iterations.loop) {
        if (is_same_launch(gathering, own->launch, own->identity))
            seat = ++gathering->guests;
        else
            stop_gathering(CANCELLED);
    }
    if (seat >= 0 && seat + 1 == own->launch->threads)
        stop_gathering(WORKING);
    pthread_mutex_unlock(&lock);
    return seat;
}

void meeting_fork(struct meeting *meeting, thread_work *work, void *context, int threads)
{
    meeting->work = work;
    meeting->context = context;
    meeting->threads = threads;
    meeting->working = meeting->guests;
    meeting->forks++;
    work(context, 0, threads);
    for (double start_s = clock_seconds(); meeting->working;)
        pause_since(start_s);
}

static bool be_host(struct meeting *meeting, struct launch *launch)
{
    double expected_s = launch->notes->unit_s * launch->work *
                        (double)range_length(launch->iterations.range) / launch->threads;
    double start_s = clock_seconds(), wait_s = MAX(expected_s * PATIENCE, SHORTEST_WAIT_S);
    unsigned flags = launch->iterations.loop->flags;
    int insistence = flags & YOKE_LOOP_MEETS ? EXACT_PATIENCE : share_is_demanded();
    wait_s += insistence * (flags & YOKE_LOOP_NOWAIT ? DEMANDED_NOWAIT_S : DEMANDED_WAIT_S);
    while (meeting->stage == GATHERING && clock_seconds() - start_s < wait_s)
        pause_since(start_s);
    pthread_mutex_lock(&lock);
    if (meeting->stage == GATHERING)
        stop_gathering(CANCELLED);
    pthread_mutex_unlock(&lock);

    bool all_came = meeting->stage == WORKING;
    if (all_came) {
        launch->meeting = meeting;
        launch->iterations.loop->clear_sums(launch->sums);
        launch_run(launch);
        launch->meeting = NULL;
        launch->notes->is_brief = clock_seconds() - start_s < TEAM_BRIEF_S;
        launch->notes->seconds += clock_seconds() - start_s;
        meeting->stage = FINISHED;
    }
    for (start_s = clock_seconds(); meeting->guests;)
        pause_since(start_s);
    return all_came;
}

/* Guests take on what the host has learnt, so that all of them want the next meeting or none does.
 */
static bool be_guest(struct meeting *meeting, const struct launch *launch, int seat)
{
    int forks = 0;
    for (double idle_s = clock_seconds(); meeting->stage <= WORKING;) {
        if (meeting->forks == forks) {
            pause_since(idle_s);
            continue;
        }
        forks++;
        if (seat < meeting->threads)
            meeting->work(meeting->context, seat, meeting->threads);
        meeting->working--;
        idle_s = clock_seconds();
    }
    bool finished = meeting->stage == FINISHED;
    if (finished) {
        const struct launch *host = meeting->launch;
        memcpy(launch->sums, host->sums,
               (size_t)launch->iterations.loop->sum_count * sizeof *host->sums);
        launch->notes->unit_s = host->notes->unit_s;
        launch->notes->measured = host->notes->measured;
        launch->notes->spent_s = host->notes->spent_s;
        launch->notes->is_brief = host->notes->is_brief;
    }
    meeting->guests--;
    return finished;
}

/* After a meeting that failed, a thread stays away until the launch's number is a multiple of a
 * growing power of two. Threads that failed at different times then come back together. */
bool meeting_attend(struct launch *launch, const void *identity)
{
    struct notes *notes = launch->notes;
    if (notes->invitations++ % (1UL << notes->missed_meetings))
        return false;
    struct meeting own = {.launch = launch, .identity = identity}, *meeting;
    int seat = take_seat(&own, &meeting);
    bool met = seat == 0 ? be_host(meeting, launch) : seat > 0 && be_guest(meeting, launch, seat);
    notes->missed_meetings = met ? 0 : MIN(notes->missed_meetings + 1, MOST_MISSED);
    notes->invitations *= !met;
    static atomic_bool has_warned;
    const struct yoke_loop *loop = launch->iterations.loop;
    if (!met && (loop->flags & YOKE_LOOP_MEETS) && !atomic_exchange(&has_warned, true))
        say("warning: %s:%d: its threads did not reach it together and with the same values, so "
            "its sum may depend on their number",
            loop->file, loop->line);
    return met;
}
