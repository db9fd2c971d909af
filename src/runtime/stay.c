/* Decides where a watched launch runs, and runs it on resident data: each device takes one portion
 * of the standing cut, at once. */
#include "runtime/stay.h"

#include "base/clock.h"
#include "base/common.h"
#include "runtime/indexes.h"
#include "runtime/inventory.h"
#include "runtime/keeper.h"
#include "runtime/lodgings.h"
#include "runtime/pulls.h"
#include "runtime/ranks.h"
#include "runtime/runtime.h"
#include "runtime/signals.h"
#include "runtime/watch.h"

#include <stdlib.h>

/* Where moving all data takes less than this part of a launch, dynamic balance is worth more. */
static const double NEGLIGIBLE_TRAFFIC = 0.02;

/* Launches that pass before a loop whose data did not fit tries again. */
enum { REST_WITHOUT_ROOM = 256 };

static struct stand *stands; /* by device */

static size_t most_devices(void)
{
    return 1 + (size_t)ranks_count() + MAX_GPUS;
}

static bool footprint_for(const struct stay *stay, struct yoke_range range,
                          struct footprint *footprint)
{
    struct iterations iterations = stay->shared.launch->iterations;
    iterations.range = range;
    iterations.reader = fetch_indexes;
    return footprint_of(footprint, &iterations, &stay->shared.survey.spans);
}

/* A GPU takes no data that is not aligned. Returns false if no worker takes part. */
static bool cut(struct stay *stay)
{
    struct plan *plan = &stay->shared.plan;
    bool any = false;
    stay->count = plan->count;
    for (int d = HOME; d < plan->count; d++) {
        if (d > ranks_count() && !stay->shared.survey.spans.aligned)
            plan->models[d].iteration_s = 0;
        double iteration_s = plan->models[d].iteration_s;
        /* What a rank has shown so far was on fresh pages. */
        if (iteration_s && d != HOME && plan->threads && worker_at(d - 1)->threads &&
            !stands[d].weight)
            iteration_s =
                plan->models[HOME].iteration_s * plan->threads / worker_at(d - 1)->threads;
        stay->portions[d].speed = !iteration_s                    ? 0
                                  : plan->kind == SCHEDULE_STATIC ? 1
                                                                  : 1 / iteration_s;
        any |= d != HOME && iteration_s;
    }
    if (!any)
        return false;
    plan->grain = launch_grain(stay->shared.launch, range_length(plan->range), plan->count);
    if (plan->random)
        plan_start(plan, 0);
    else
        standing_cut(stands, stay->portions, plan->count, plan->range, plan->grain);
    for (int d = HOME; plan->random && d < plan->count; d++)
        stay->portions[d].range = plan->shares[d].left;
    for (int d = HOME; d < plan->count; d++)
        if (range_length(stay->portions[d].range) &&
            !footprint_for(stay, stay->portions[d].range, &stay->parts[d]))
            return false;
    return true;
}

/* Of the slowest worker that takes part. */
struct link {
    double byte_s, chunk_s;
};

static struct link slowest_link(const struct stay *stay)
{
    struct link link = {0, 0};
    for (int d = HOME + 1; d < stay->count; d++)
        if (stay->portions[d].speed)
            link = (struct link){MAX(link.byte_s, worker_at(d - 1)->byte_s),
                                 MAX(link.chunk_s, worker_at(d - 1)->chunk_s)};
    return link;
}

static double seconds_at_home(const struct stay *stay)
{
    return stay->shared.plan.models[HOME].iteration_s *
           (double)range_length(stay->shared.plan.range);
}

static double missing_bytes(const struct stay *stay)
{
    struct parcels parcels = {0};
    double bytes = 0;
    for (int d = HOME; d < stay->count; d++)
        for (int i = 0; i < stay->needs[d].count; i++)
            ledger_plan(keeper_ledger(), d - 1, stay->needs[d].items[i].bytes, &parcels);
    for (int i = 0; i < parcels.count; i++)
        bytes += (double)interval_bytes(parcels.items[i].bytes);
    free(parcels.items);
    return bytes;
}

/* Where the load is known to be uneven, one cut for all loops may suit it badly. */
static double imbalance_s(const struct stay *stay, double together_s)
{
    const struct load *load = stay->shared.launch->load;
    double latest_s = together_s;
    for (const struct portion *portion = stay->portions;
         load->count && portion < stay->portions + stay->count; portion++)
        if (portion->speed)
            latest_s = MAX(latest_s, load_of(load, portion->range) / portion->speed);
    return latest_s - together_s;
}

/* What home would have to fetch will mostly have to go back, too. */
static bool pays(const struct stay *stay, int64_t away_bytes)
{
    struct link link = slowest_link(stay);
    double speed = 0, travelling = 0, all = 0;
    for (int d = HOME; d < stay->count; d++) {
        const struct footprint *part = &stay->parts[d];
        speed += stay->portions[d].speed;
        for (int i = 0; d != HOME && i < part->count; i++) {
            double bytes = (double)box_bytes(&part->moves[i].box) *
                           (part->moves[i].direction == MOVE_CHANGES ? 2 : 1);
            travelling += stay->stays.spans >> part->moves[i].span & 1 ? 0 : bytes;
            all += bytes;
        }
    }
    double together_s = (double)range_length(stay->shared.plan.range) / speed;
    if (all * link.byte_s < NEGLIGIBLE_TRAFFIC * together_s + imbalance_s(stay, together_s))
        return false;
    double gain_s = seconds_at_home(stay) + 2 * (double)away_bytes * link.byte_s - together_s -
                    link.chunk_s - travelling * link.byte_s;
    return thrift_buys(&watch_thrift, &stay->shared.sharing->rent, gain_s,
                       missing_bytes(stay) * link.byte_s);
}

static void start_task(struct stay *stay, int device, unsigned long serial)
{
    const struct launch *launch = stay->shared.launch;
    struct post *post = &stay->shared.posts[device - 1];
    post->task = (struct task){.launch = launch,
                               .pairing = &stay->shared.sharing->pairings[device - 1],
                               .spans = &stay->shared.survey.spans,
                               .stays = &stay->stays,
                               .mirror = conduct_mirror(device - 1),
                               .serial = serial,
                               .range = stay->portions[device].range};
    launch->iterations.loop->clear_sums(post->task.sums);
    post->busy = true;
    post->started_s = clock_seconds();
    worker_at(device - 1)->calls->start(worker_at(device - 1), &post->task);
}

static void note_range(const struct stay *stay, int device, struct yoke_range range, bool failed)
{
    struct footprint footprint = {0};
    if (range_length(range) && !footprint_for(stay, range, &footprint))
        keeper_spoil(device - 1, ALL_MEMORY);
    stay_note_writes(stay, device, &footprint, failed);
    footprint_free(&footprint);
}

/* A GPU's thread reads what is known of index arrays, so nothing is entered until all are done. */
static void await_all(struct stay *stay)
{
    double start_s = clock_seconds();
    for (int i = 0; i + 1 < stay->count; i++) {
        struct post *post = &stay->shared.posts[i];
        while (post->busy && !worker_at(i)->calls->finished(worker_at(i), &post->task))
            pause_since(start_s + STEP_PATIENCE_S);
    }
}

/* Returns what the worker has left undone. */
static struct yoke_range collect(struct stay *stay, int device)
{
    const struct launch *launch = stay->shared.launch;
    struct worker *worker = worker_at(device - 1);
    struct task *task = &stay->shared.posts[device - 1].task;
    struct yoke_range rest = {task->range.begin + task->done, task->range.end};
    if (range_length(rest) && worker->lost)
        note_range(stay, device, rest, true);
    if (range_length(rest))
        note_range(stay, device, (struct yoke_range){task->range.begin, rest.begin}, false);
    else
        stay_note_writes(stay, device, &stay->parts[device], false);
    task->range.end = rest.begin;
    if (task->done) {
        launch->iterations.loop->merge_sums(launch->sums, task->sums);
        struct speed *speed = &task->pairing->speed;
        double unit_s = MAX(task->busy_s, 1e-9) /
                        (MAX(load_of(launch->load, task->range), 1e-9) * launch->work);
        speed->unit_s = speed->unit_s ? (speed->unit_s + unit_s) / 2 : unit_s;
        review_count(&stay->shared, device - 1, clock_seconds());
        stay->portions[device].busy_s = task->busy_s;
    }
    return rest;
}

static void fetch_for(const struct launch *launch, struct yoke_range range)
{
    if (!keeper_cares(ALL_MEMORY, true))
        return;
    double start_s = clock_seconds();
    int64_t fetched = stay_visit_home(launch, range, true);
    if (fetched)
        pulls_note(launch->watched, "the loop needs the data at home", fetched);
    thrift_spend(&watch_thrift, clock_seconds() - start_s);
}

/* Returns whether every device did its portion. */
static bool run_portions(struct stay *stay)
{
    const struct launch *launch = stay->shared.launch;
    unsigned long serial = conduct_serial();
    for (int d = HOME + 1; d < stay->count; d++)
        if (range_length(stay->portions[d].range))
            start_task(stay, d, serial);
    double start_s = clock_seconds();
    if (range_length(stay->portions[HOME].range))
        run_at_home(launch, stay->portions[HOME].range);
    stay->portions[HOME].busy_s =
        range_length(stay->portions[HOME].range) ? clock_seconds() - start_s : 0;
    await_all(stay);
    for (int d = HOME + 1; d < stay->count; d++)
        if (stay->shared.posts[d - 1].busy)
            stay->shared.posts[d - 1].undone = collect(stay, d);
    stay_note_writes(stay, HOME, &stay->parts[HOME], false);
    bool complete = true;
    for (int d = HOME + 1; d < stay->count; d++) {
        struct yoke_range undone = stay->shared.posts[d - 1].undone;
        if (range_length(undone)) {
            complete = false;
            fetch_for(launch, undone);
            run_at_home(launch, undone);
        }
    }
    return complete;
}

static bool carry_out(struct stay *stay, double start_s)
{
    const struct launch *launch = stay->shared.launch;
    double home_s = seconds_at_home(stay);
    bool ran = stay_settle_in(stay), complete = ran && run_portions(stay);
    if (!complete) {
        stay->shared.sharing->rent.resting = REST_WITHOUT_ROOM;
        yoke_settle(launch->watched, "a device failed, or has no room for the data");
        return ran;
    }
    double moving_s = (double)lodgings_bytes() * slowest_link(stay).byte_s;
    if (!stay->shared.plan.random && stay->shared.plan.kind == SCHEDULE_LPS)
        standing_learn(stands, stay->portions, stay->count, moving_s);
    thrift_earn(&watch_thrift, home_s - (clock_seconds() - start_s), moving_s);
    return true;
}

static bool is_forced(const struct stay *stay)
{
    return stay->shared.insists || stay->shared.plan.kind == SCHEDULE_STATIC;
}

/* Handlers can change only in an unknown call, and so only while nothing is resident. */
static bool is_allowed(void)
{
    return runtime.rank || lodgings_bytes() || (!watch_is_blind && !signals_are_handled());
}

static bool try_stay(struct stay *stay, int64_t away_bytes)
{
    double start_s = clock_seconds();
    struct shared_launch *shared = &stay->shared;
    stands = stands ? stands : calloc(most_devices(), sizeof *stands);
    if (!stands || !stay->portions || !stay->needs || !stay->parts ||
        !share_open(shared, fetch_indexes))
        return false;
    share_update_models(shared);
    if ((shared->plan.blind && !is_forced(stay) && !away_bytes) ||
        !footprint_for(stay, shared->plan.range, &stay->whole) || !cut(stay))
        return false;
    stay_choose_spans(stay);
    return stay->stays.spans && (is_forced(stay) || pays(stay, away_bytes)) && is_allowed() &&
           carry_out(stay, start_s);
}

static bool run_resident(const struct launch *given)
{
    struct launch launch = *given;
    struct sharing *sharing = share_sharing_of(launch.iterations.loop);
    int64_t away_bytes =
        keeper_ledger()->away.count ? stay_visit_home(&launch, launch.iterations.range, false) : 0;
    if (!sharing || !~launch.travelling || !launch.iterations.loop->shape.array_count ||
        (!away_bytes && (!share_is_tempting(&launch) || sharing->rent.resting-- > 0)))
        return false;
    launch.iterations.reader = recall_indexes;
    struct stay stay = {.shared = {.launch = &launch, .sharing = sharing, .is_eager = away_bytes},
                        .portions = calloc(most_devices(), sizeof *stay.portions),
                        .needs = calloc(most_devices(), sizeof *stay.needs),
                        .parts = calloc(most_devices(), sizeof *stay.parts)};
    bool ran = try_stay(&stay, away_bytes);
    for (int d = HOME; d < stay.count; d++) {
        stretches_free(&stay.needs[d]);
        footprint_free(&stay.parts[d]);
    }
    footprint_free(&stay.whole);
    share_close(&stay.shared);
    free(stay.portions);
    free(stay.needs);
    free(stay.parts);
    return ran;
}

bool stay_launch(const struct launch *launch)
{
    const struct yoke_loop *loop = launch->iterations.loop;
    bool is_mobile = (loop->flags & YOKE_LOOP_ANYWHERE) && share_is_conceivable();
    bool is_tempting = is_mobile && share_is_tempting(launch);
    if ((!yoke_resident && (!is_tempting || loop->team->in_parallel())) || !keeper_enter())
        return false;
    if (is_tempting)
        watch_wake();
    watch_note_launch();
    if (!is_mobile || !run_resident(launch)) {
        fetch_for(launch, launch->iterations.range);
        if (!is_tempting || !share_owned(launch))
            run_at_home(launch, launch->iterations.range);
    }
    indexes_expire();
    keeper_leave();
    if (yoke_resident && launch->threads)
        watch_spend(0, launch->watched);
    return true;
}
