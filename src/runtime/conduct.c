/* Carries out a shared launch. Home's threads take chunks from the plan, and between its chunks
 * thread 0 tends the workers: it collects what they have finished and hands them more. */
#include "base/clock.h"
#include "base/common.h"
#include "runtime/share.h"

#include <pthread.h>
#include <stdlib.h>

/* How often workers are tended: a small part of the launch, within these bounds. */
static const double POLLS_PER_LAUNCH = 200, SHORTEST_POLL_S = 3e-5, LONGEST_POLL_S = 1e-3;

/* With no worker at work, only a newcomer or a change of speed is to be noticed. */
static const double IDLE_POLL_S = 1e-2;

/* Home's speed is trusted once it has been measured for this long. */
static const double SIGHTED_AFTER_S = 1e-4;

struct conductor {
    struct shared_launch *shared;
    pthread_mutex_t lock; /* over the plan, home's counts and the launch's sums */
    bool has_undone;      /* under the lock too, as the posts' `undone` are */
    int busy;             /* workers; only thread 0 touches this and the rest of the posts */
    unsigned long serial;
};

static void collect(struct conductor *conductor, int index)
{
    struct shared_launch *shared = conductor->shared;
    struct post *post = &shared->posts[index];
    post->busy = false;
    conductor->busy--;
    pthread_mutex_lock(&conductor->lock);
    struct yoke_range rest = {post->task.range.begin + post->task.done, post->task.range.end};
    post->task.range.end = rest.begin;
    if (range_length(rest)) {
        post->failed = true;
        post->undone[0] = rest;
        post->undone[1] = plan_retire(&shared->plan, index + 1);
        conductor->has_undone = true;
    }
    if (post->task.done) {
        shared->launch->iterations.loop->merge_sums(shared->launch->sums, post->task.sums);
        share_learn(shared, index, clock_seconds() - post->started_s);
        shared->plan.shares[index + 1].free_at_s = 0;
        shared->plan.shares[index + 1].recent_s = post->task.busy_s / (double)post->task.done;
    }
    pthread_mutex_unlock(&conductor->lock);
}

/* A device that has run out of work takes on what a failed one left. The lock is held. */
static struct yoke_range take(struct conductor *conductor, int device, double now_s)
{
    struct plan *plan = &conductor->shared->plan;
    struct yoke_range chunk = plan_take(plan, device, now_s);
    for (int i = 0; conductor->has_undone && !range_length(chunk) && i < 2 * (plan->count - 1);
         i++) {
        struct yoke_range *undone = &conductor->shared->posts[i / 2].undone[i % 2];
        if (range_length(*undone) && plan_adopt(plan, device, *undone)) {
            undone->end = undone->begin;
            chunk = plan_take(plan, device, now_s);
        }
    }
    return chunk;
}

static void dispatch(struct conductor *conductor, int index)
{
    struct shared_launch *shared = conductor->shared;
    struct post *post = &shared->posts[index];
    double now_s = clock_seconds();
    pthread_mutex_lock(&conductor->lock);
    struct yoke_range chunk = take(conductor, index + 1, now_s);
    post->expected_s = shared->plan.shares[index + 1].free_at_s - now_s;
    pthread_mutex_unlock(&conductor->lock);
    if (!range_length(chunk))
        return;
    struct mirror *mirror = post->task.mirror ? post->task.mirror : calloc(1, sizeof *mirror);
    post->task = (struct task){.launch = shared->launch,
                               .pairing = &shared->sharing->pairings[index],
                               .spans = &shared->spans,
                               .mirror = mirror,
                               .serial = conductor->serial,
                               .range = chunk};
    shared->launch->iterations.loop->clear_sums(post->task.sums);
    post->started_s = now_s;
    post->busy = true;
    conductor->busy++;
    if (mirror)
        worker_at(index)->calls->start(worker_at(index), &post->task);
    else
        collect(conductor, index);
}

static void set_poll(struct conductor *conductor)
{
    struct plan *plan = &conductor->shared->plan;
    double launch_s = plan->models[HOME].iteration_s * (double)range_length(plan->range);
    pthread_mutex_lock(&conductor->lock);
    plan->poll_s = conductor->busy
                       ? MIN(MAX(launch_s / POLLS_PER_LAUNCH, SHORTEST_POLL_S), LONGEST_POLL_S)
                       : MIN(MAX(launch_s / 16, SHORTEST_POLL_S), IDLE_POLL_S);
    pthread_mutex_unlock(&conductor->lock);
}

/* Returns whether anything has finished. */
static bool tend(struct conductor *conductor)
{
    struct shared_launch *shared = conductor->shared;
    int were_busy = conductor->busy;
    for (int i = 0; i + 1 < shared->plan.count; i++)
        if (shared->posts[i].busy &&
            worker_at(i)->calls->finished(worker_at(i), &shared->posts[i].task))
            collect(conductor, i);
    bool progress = conductor->busy < were_busy;
    pthread_mutex_lock(&conductor->lock);
    shared->plan.blind &= shared->home_thread_s < SIGHTED_AFTER_S;
    share_update_models(shared);
    pthread_mutex_unlock(&conductor->lock);
    for (int i = 0; i + 1 < shared->plan.count; i++)
        if (!shared->posts[i].busy)
            dispatch(conductor, i);
    set_poll(conductor);
    return progress;
}

/* Returns false if home has nothing to take. */
static bool work_at_home(struct conductor *conductor, union yoke_value *sums)
{
    struct shared_launch *shared = conductor->shared;
    double start_s = clock_seconds();
    pthread_mutex_lock(&conductor->lock);
    struct yoke_range chunk = take(conductor, HOME, start_s);
    pthread_mutex_unlock(&conductor->lock);
    if (!range_length(chunk))
        return false;
    run_on_thread(shared->launch, chunk, sums);
    double elapsed_s = clock_seconds() - start_s;
    pthread_mutex_lock(&conductor->lock);
    shared->home_iterations += range_length(chunk);
    shared->home_thread_s += elapsed_s;
    shared->plan.shares[HOME].recent_s = elapsed_s / (double)range_length(chunk);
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
        if (work_at_home(conductor, sums) || progress)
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
    const struct launch *launch = shared->launch;
    struct conductor conductor = {
        .shared = shared, .lock = PTHREAD_MUTEX_INITIALIZER, .serial = conduct_serial()};
    shared->plan.poll_s = SHORTEST_POLL_S;
    if (shared->plan.threads > 1)
        launch_fork(launch, take_part, &conductor, shared->plan.threads);
    else
        take_part(&conductor, 0, 1);
    for (int d = HOME; d < shared->plan.count; d++) {
        struct post none = {0}, *post = d == HOME ? &none : &shared->posts[d - 1];
        struct yoke_range undone[] = {post->undone[0], post->undone[1],
                                      plan_retire(&shared->plan, d)};
        for (int i = 0; i < COUNT(undone); i++)
            if (range_length(undone[i]))
                run_at_home(launch, undone[i]);
        free(post->task.mirror);
    }
}
