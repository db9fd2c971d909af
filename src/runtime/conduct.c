/* Carries out a shared launch. Home's threads take chunks from the plan, and between its chunks
 * thread 0 tends the workers: it collects what they have finished and hands them more. */
#include "base/clock.h"
#include "base/common.h"
#include "runtime/share.h"

#include <pthread.h>

/* A large message moves only while its sender polls. So thread 0 waits for as long as a quick link
 * would take, and for a rank to wake. */
static const double SENDING_BYTE_S = 1e-9, WAKING_S = 3e-4;

/* Home's speed is trusted once it has been measured for this long. */
static const double SIGHTED_AFTER_S = 1e-4;

struct conductor {
    struct shared_launch *shared;
    pthread_mutex_t lock; /* over the plan, home's counts and the launch's sums */
    int busy;             /* tasks; only thread 0 touches this and the posts */
    bool is_expecting;    /* a worker is still on its way, or a model is still a guess */
    bool is_sending;
    bool deals_ahead; /* the schedule allows it */
    unsigned long serial;
};

static bool takes_ahead(const struct conductor *conductor, int index)
{
    return conductor->deals_ahead && worker_at(index)->takes_ahead;
}

/* A worker that takes tasks ahead does not wait to be noticed, so that time is none of its cost. */
static double ended_s(const struct conductor *conductor, int index)
{
    const struct post *post = &conductor->shared->posts[index];
    const struct task *task = &post->task;
    double told_s = post->started_s + task->packing_s + task->handling_s + task->busy_s;
    return MIN(clock_seconds(),
               takes_ahead(conductor, index) ? MAX(told_s, post->seen_busy_s) : 1e300);
}

/* The plan takes back only what is undone of a worker's latest chunk. */
static void collect(struct conductor *conductor, int index)
{
    struct shared_launch *shared = conductor->shared;
    struct post *post = &shared->posts[index];
    const struct task *task = &post->task;
    struct yoke_range undone = {task->range.begin + task->done, task->range.end};
    double end_s = ended_s(conductor, index);
    pthread_mutex_lock(&conductor->lock);
    if (task->done) {
        shared->launch->iterations.loop->merge_sums(shared->launch->sums, task->sums);
        plan_done(&shared->plan, index + 1, (struct yoke_range){task->range.begin, undone.begin},
                  task->busy_s, end_s);
        review_count(shared, index, end_s);
        review_link(worker_at(index), task, end_s - post->started_s);
    }
    if (range_length(undone) && post->has_ahead)
        post->undone = undone;
    else if (range_length(undone))
        plan_fail(&shared->plan, index + 1, range_length(undone));
    pthread_mutex_unlock(&conductor->lock);
    post->failed |= range_length(undone) > 0;
    post->busy = post->has_ahead;
    conductor->busy--;
    if (post->has_ahead) {
        post->task = post->ahead;
        post->started_s = end_s;
        post->has_ahead = false;
    }
}

static void collect_finished(struct conductor *conductor, int index)
{
    struct post *post = &conductor->shared->posts[index];
    while (post->busy && worker_at(index)->calls->finished(worker_at(index), &post->task))
        collect(conductor, index);
    if (post->busy && takes_ahead(conductor, index))
        post->seen_busy_s = clock_seconds();
}

struct mirror *conduct_mirror(int index)
{
    struct worker *worker = worker_at(index);
    memset(worker->mirror.windows, 0, sizeof worker->mirror.windows);
    worker->mirror.held_count = 0;
    return &worker->mirror;
}

static void dispatch(struct conductor *conductor, int index)
{
    struct shared_launch *shared = conductor->shared;
    struct post *post = &shared->posts[index];
    double now_s = clock_seconds();
    pthread_mutex_lock(&conductor->lock);
    struct yoke_range chunk = plan_take(&shared->plan, index + 1, now_s, NO_DUTY);
    pthread_mutex_unlock(&conductor->lock);
    if (!range_length(chunk))
        return;
    struct mirror *mirror = post->task.mirror ? post->task.mirror : conduct_mirror(index);
    struct task *task = post->busy ? &post->ahead : &post->task;
    *task = (struct task){.launch = shared->launch,
                          .pairing = &shared->sharing->pairings[index],
                          .spans = &shared->survey.spans,
                          .mirror = mirror,
                          .serial = conductor->serial,
                          .range = chunk};
    shared->launch->iterations.loop->clear_sums(task->sums);
    post->started_s = post->busy ? post->started_s : now_s;
    post->has_ahead = post->busy;
    post->busy = true;
    conductor->busy++;
    worker_at(index)->calls->start(worker_at(index), task);
}

static bool has_room_ahead(const struct conductor *conductor, int index)
{
    const struct post *post = &conductor->shared->posts[index];
    return takes_ahead(conductor, index) && post->busy && !post->has_ahead && !post->failed &&
           !post->task.is_sending;
}

/* Returns whether any task's data is still on its way. */
static bool push_data(struct conductor *conductor)
{
    struct shared_launch *shared = conductor->shared;
    for (;;) {
        double until_s = 0;
        for (int i = 0; i + 1 < shared->plan.count; i++) {
            struct post *post = &shared->posts[i];
            if (!post->busy || !post->task.is_sending)
                continue;
            collect_finished(conductor, i);
            if (post->busy && post->task.is_sending)
                until_s = MAX(until_s, post->started_s + WAKING_S +
                                           SENDING_BYTE_S * (double)post->task.bytes);
        }
        if (until_s == 0 || clock_seconds() > until_s)
            return until_s > 0;
    }
}

/* Returns whether anything has finished. */
static bool tend(struct conductor *conductor)
{
    struct shared_launch *shared = conductor->shared;
    int were_busy = conductor->busy;
    for (int i = 0; i + 1 < shared->plan.count; i++)
        collect_finished(conductor, i);
    bool progress = conductor->busy < were_busy;

    pthread_mutex_lock(&conductor->lock);
    bool has_work = shared->plan.waiting;
    shared->plan.blind &= shared->home_thread_s < SIGHTED_AFTER_S;
    if (has_work && (conductor->is_expecting || progress))
        conductor->is_expecting = share_update_models(shared) || !shared->launch->notes->measured;
    pthread_mutex_unlock(&conductor->lock);
    for (int i = 0; has_work && i + 1 < shared->plan.count; i++)
        if (!shared->posts[i].busy)
            dispatch(conductor, i);
    were_busy = conductor->busy;
    conductor->is_sending = push_data(conductor);
    progress |= conductor->busy < were_busy;
    for (int i = 0; has_work && i + 1 < shared->plan.count; i++)
        if (has_room_ahead(conductor, i))
            dispatch(conductor, i);
    return progress;
}

/* Returns false if home has nothing to take. */
static bool work_at_home(struct conductor *conductor, int thread, union yoke_value *sums)
{
    struct shared_launch *shared = conductor->shared;
    double start_s = clock_seconds();
    pthread_mutex_lock(&conductor->lock);
    struct yoke_range chunk = plan_take(&shared->plan, HOME, start_s,
                                        thread                  ? NO_DUTY
                                        : conductor->is_sending ? SENDS
                                                                : TENDS);
    pthread_mutex_unlock(&conductor->lock);
    if (!range_length(chunk))
        return false;
    run_on_thread(shared->launch, chunk, sums);
    double end_s = clock_seconds();
    pthread_mutex_lock(&conductor->lock);
    shared->home_iterations += range_length(chunk);
    shared->home_load += load_of(shared->launch->load, chunk);
    shared->home_thread_s += end_s - start_s;
    shared->home_end_s = MAX(shared->home_end_s, end_s);
    plan_done(&shared->plan, HOME, chunk, end_s - start_s, end_s);
    pthread_mutex_unlock(&conductor->lock);
    return true;
}

static void take_part(void *context, int thread, int threads)
{
    (void)threads;
    struct conductor *conductor = context;
    const struct launch *launch = conductor->shared->launch;
    union yoke_value sums[YOKE_MAX_SUMS];
    launch->iterations.loop->clear_sums(sums);
    for (double active_s = clock_seconds();;) {
        bool progress = thread == 0 && tend(conductor);
        if (work_at_home(conductor, thread, sums) || progress)
            active_s = clock_seconds();
        else if (thread == 0 && conductor->busy)
            pause_since(active_s);
        else
            break;
    }
    pthread_mutex_lock(&conductor->lock);
    launch->iterations.loop->merge_sums(launch->sums, sums);
    pthread_mutex_unlock(&conductor->lock);
}

unsigned long conduct_serial(void)
{
    static unsigned long launches;
    return ++launches;
}

/* Whatever no device took on, home does at the end, even if it was to take no work. */
void conduct(struct shared_launch *shared)
{
    struct launch rest = *shared->launch;
    struct conductor conductor = {.shared = shared,
                                  .lock = PTHREAD_MUTEX_INITIALIZER,
                                  .is_expecting = true,
                                  .deals_ahead = shared->plan.kind == SCHEDULE_LPS,
                                  .serial = conduct_serial()};
    if (shared->plan.threads > 1)
        launch_fork(shared->launch, take_part, &conductor, shared->plan.threads);
    else
        take_part(&conductor, 0, 1);
    rest.foresight = NULL;
    for (int i = 0; i + 1 < shared->plan.count; i++)
        if (range_length(shared->posts[i].undone))
            run_at_home(&rest, shared->posts[i].undone);
    for (struct yoke_range undone; range_length(undone = plan_leftover(&shared->plan));)
        run_at_home(&rest, undone);
}
