#include "runtime/share.h"

#include "base/clock.h"
#include "base/common.h"
#include "runtime/gpus.h"
#include "runtime/indexes.h"
#include "runtime/models.h"
#include "runtime/predict.h"
#include "runtime/ranks.h"
#include "runtime/runtime.h"
#include "runtime/watch.h"

#include <stdlib.h>

/* No worker answers fast enough to help a launch shorter than this. */
static const double SHORTEST_SHARED_S = 1e-4;

/* Starting a GPU takes a few tenths of a second, and building a kernel a few hundredths; exit
 * waits for both. So each begins only once a loop has taken, or will take, about that long. */
static const double WORTH_A_SEARCH_S = 0.25, WORTH_A_BUILD_S = 0.03;

struct sharing *share_sharing_of(const struct yoke_loop *loop)
{
    struct entry *entry = registry_entry(loop->number);
    size_t pairings = (size_t)ranks_count() + MAX_GPUS;
    if (!entry->sharing &&
        (entry->sharing = calloc(1, sizeof(struct sharing) + pairings * sizeof(struct pairing))))
        entry->sharing->window = window_after(0, 1);
    return entry->sharing;
}

bool share_prepare(const struct yoke_loop *loop)
{
    struct sharing *sharing = share_sharing_of(loop);
    bool waiting = sharing, any = false;
    gpus_inventory();
    for (double start_s = 0; waiting;) {
        waiting = false;
        for (int i = 0; i < worker_count(); i++) {
            bool ready =
                worker_at(i)->calls->prepare(worker_at(i), loop, &sharing->pairings[i], true);
            waiting |= !ready && sharing->pairings[i].readiness != NEVER && !worker_at(i)->lost;
            any |= ready;
        }
        if (waiting)
            pause_since(start_s = start_s ? start_s : clock_seconds());
    }
    return any;
}

static double home_iteration_s(const struct shared_launch *shared)
{
    const struct launch *launch = shared->launch;
    double known_s = launch->notes->unit_s * launch->work;
    if (shared->home_load > 0 && !launch->notes->measured)
        known_s = shared->home_thread_s / shared->home_load;
    return MAX(known_s, 1e-12);
}

/* Until it is measured, a rank's thread counts as one of ours, and a GPU as all of them. */
static struct device_model model_of(const struct shared_launch *shared, int index)
{
    const struct worker *worker = worker_at(index);
    const struct survey *survey = &shared->survey;
    models_recall_worker(shared->launch, shared->sharing, index);
    struct speed speed = shared->sharing->pairings[index].speed;
    double computing_s =
        speed.unit_s ? speed.unit_s * shared->launch->work
                     : home_iteration_s(shared) /
                           (worker->threads ? worker->threads : MAX(shared->launch->threads, 1));
    double moving_s = survey->iteration_bytes * worker->byte_s;
    return (struct device_model){.iteration_s = computing_s + moving_s,
                                 .moving_s = moving_s,
                                 .start_s = survey->common_bytes * worker->byte_s,
                                 .chunk_s = worker->chunk_s,
                                 .burden_s = survey->iteration_bytes * worker->packing_byte_s,
                                 .fill = speed.fill,
                                 .is_guess = !speed.unit_s,
                                 .is_wide = !worker->threads,
                                 .takes_ahead = worker->takes_ahead};
}

static double outlook_s(const struct launch *launch, double iteration_s)
{
    return launch->notes->spent_s + launch->notes->earlier_s +
           iteration_s * load_of(launch->load, launch->iterations.range) / MAX(launch->threads, 1);
}

static void search_if_worth_it(double outlook)
{
    if (outlook > WORTH_A_SEARCH_S || runtime.settings.require_gpu)
        gpus_start_search();
}

bool share_update_models(struct shared_launch *shared)
{
    const struct launch *launch = shared->launch;
    struct plan *plan = &shared->plan;
    double thread_s = home_iteration_s(shared), outlook = outlook_s(launch, thread_s);
    search_if_worth_it(outlook);
    bool expecting = !gpus_search_is_over();
    plan->count = 1 + worker_count();
    plan->models[HOME].iteration_s = plan->threads ? thread_s / plan->threads : 0;
    plan->models[HOME].fill = shared->sharing->home.fill;
    plan->models[HOME].is_guess = !launch->notes->measured;
    for (int i = 0; i < worker_count(); i++) {
        struct worker *worker = worker_at(i);
        struct pairing *pairing = &shared->sharing->pairings[i];
        const struct post *post = &shared->posts[i];
        if (post->failed)
            continue;

        /* One that has a share is left alone, lest it go off to build something else. */
        if (plan->models[i + 1].iteration_s > 0 ||
            worker->calls->prepare(worker, launch->iterations.loop, pairing,
                                   shared->is_eager || outlook > WORTH_A_BUILD_S))
            plan->models[i + 1] = model_of(shared, i);
        expecting |= pairing->readiness < READY;
    }
    return expecting;
}

static bool plan_and_conduct(struct shared_launch *shared)
{
    const struct launch *launch = shared->launch;
    struct plan *plan = &shared->plan;
    bool expecting = share_update_models(shared), any = false;
    for (int d = HOME + 1; d < plan->count; d++)
        any |= plan->models[d].iteration_s > 0;
    if (!any && !plan->threads)
        return false;
    plan->grain = launch_grain(launch, range_length(plan->range), plan->threads + plan->count - 1);
    bool is_long =
        plan->models[HOME].iteration_s * (double)range_length(plan->range) > WORTH_A_BUILD_S;
    plan_choose_order(plan,
                      launch->notes->foresight &&
                          launch->load == &launch->notes->foresight->forecast.by_history,
                      shared->sharing->launches++);
    shared->start_s = clock_seconds();
    if (!plan_start(plan, shared->start_s) && !shared->insists && !(plan->blind && any) &&
        !(expecting && is_long))
        return false;
    conduct(shared);
    review_launch(shared);
    return true;
}

/* For the launch that owns the workers, which leaves the tables zeroed. */
static struct {
    struct post *posts;
    struct device_model *models;
    struct share *shares;
    struct timing *timings;
    int timing_capacity;
} room;

static bool make_room(void)
{
    size_t most = 1 + (size_t)ranks_count() + MAX_GPUS;
    room.posts = room.posts ? room.posts : calloc(most, sizeof *room.posts);
    room.models = room.models ? room.models : calloc(most, sizeof *room.models);
    room.shares = room.shares ? room.shares : calloc(most, sizeof *room.shares);
    return room.posts && room.models && room.shares;
}

bool share_open(struct shared_launch *shared, index_reader *reader)
{
    const struct launch *launch = shared->launch;
    const struct settings *settings = &runtime.settings;
    shared->insists = share_is_demanded() || !launch->threads;
    if (shared->insists)
        share_prepare(launch->iterations.loop);
    if (!survey_spans(shared, reader) || !make_room())
        return false;
    shared->posts = room.posts;
    shared->plan = (struct plan){
        .kind = settings->splits_evenly ? SCHEDULE_STATIC : settings->schedule,
        .chunk = settings->splits_evenly ? 0 : settings->chunk,
        .random = settings->force_split && !settings->splits_evenly ? &runtime.random : NULL,
        .load = launch->load,
        .range = launch->iterations.range,
        .window = shared->sharing->window,
        .threads = settings->use_cpu ? launch->threads : 0,
        .models = room.models,
        .shares = room.shares,
        .timings = room.timings,
        .timing_capacity = room.timing_capacity};
    shared->plan.blind =
        shared->plan.threads && !launch->notes->measured && !launch->notes->earlier_s;
    return true;
}

void share_close(struct shared_launch *shared)
{
    size_t count = (size_t)shared->plan.count;
    if (!shared->posts)
        return;
    memset(room.posts, 0, count * sizeof *room.posts);
    memset(room.models, 0, count * sizeof *room.models);
    memset(room.shares, 0, count * sizeof *room.shares);
    room.timings = shared->plan.timings;
    room.timing_capacity = shared->plan.timing_capacity;
}

/* A loop's first launches meet fresh pages, and so seem to do more for each byte than they do. */
static bool may_mislead(const struct shared_launch *shared)
{
    enum { EARLY_LAUNCHES = 3, LEAST_WORK_PER_BYTE = 2 };
    const struct launch *launch = shared->launch;
    bool is_early = shared->sharing->early_launches < EARLY_LAUNCHES;
    shared->sharing->early_launches += is_early;
    return is_early && !shared->insists && shared->plan.kind == SCHEDULE_LPS &&
           !(launch->iterations.loop->flags & YOKE_LOOP_UNEVEN) &&
           launch->work < LEAST_WORK_PER_BYTE * shared->survey.iteration_bytes;
}

/* Reading index arrays costs about as much as the launch, so it is not done in vain for long. */
bool share_owned(const struct launch *given)
{
    struct launch launch = *given;
    struct sharing *sharing = share_sharing_of(launch.iterations.loop);
    if (!sharing || (!share_is_demanded() && launch.threads && sharing->resting-- > 0))
        return false;
    launch.iterations.reader = recall_indexes;
    struct shared_launch shared = {.launch = &launch, .sharing = sharing};
    bool done = share_open(&shared, recall_indexes) && survey_traffic(&shared) &&
                !may_mislead(&shared) && plan_and_conduct(&shared);
    share_close(&shared);
    indexes_expire();
    if (!done && (launch.iterations.loop->flags & YOKE_LOOP_INDIRECT)) {
        sharing->setbacks = MIN(sharing->setbacks + 2, MOST_SETBACKS);
        sharing->resting = 1L << sharing->setbacks;
    }
    return done;
}

/* A first launch may be far longer than it looks, since data decides how long a `while` runs. */
static bool may_pay(const struct launch *launch)
{
    const struct notes *notes = launch->notes;
    double iteration_s = notes->unit_s * launch->work * (notes->measured ? 1 : 30);
    double outlook = outlook_s(launch, iteration_s);
    if (outlook - notes->spent_s - notes->earlier_s < SHORTEST_SHARED_S)
        return false;
    if (runtime.settings.require_gpu)
        return true;
    return ranks_count() ||
           (gpus_search_is_over() ? gpus_inventory()->count > 0 : outlook > WORTH_A_SEARCH_S);
}

bool share_is_conceivable(void)
{
    return (ranks_count() || !gpus_search_is_over() || gpus_inventory()->count) &&
           !atomic_load(&runtime.detached);
}

bool share_is_demanded(void)
{
    return runtime.settings.force_split || !runtime.settings.use_cpu;
}

bool share_is_tempting(const struct launch *launch)
{
    return share_is_demanded() || !launch->threads || may_pay(launch);
}

bool share_launch(const struct launch *launch)
{
    if (!share_is_conceivable() || !share_is_tempting(launch) ||
        (!launch->meeting && launch->iterations.loop->team->in_parallel()) || !runtime_try_own())
        return false;
    watch_wake();
    bool done = share_owned(launch);
    runtime_disown();
    return done;
}
