#include "simulator/cluster.h"

#include "base/clock.h"
#include "base/common.h"
#include "base/status.h"
#include "schedule/lesson.h"

#include <math.h>
#include <stdlib.h>

/* A message takes this long to cross, and this much of home's time at that end. */
static const double LATENCY_S = 5e-6, MESSAGE_S = 1e-6;

/* More of home's time: for each rank whenever it looks at them all, for each rank in a plan, for
 * each sample, and for each chunk that it learns from. */
static const double LOOK_S = 5e-9, PLAN_S = 3e-7, SAMPLE_S = 2e-8, LESSON_S = 5e-7;

/* A rank's speed varies by launch and again by chunk. In any launch, one in 20 has half of it. */
static const double NOISE = 0.03, STRAGGLERS = 0.05;

/* Ranks that are this much faster than home are GPUs, which idle for a while in each chunk. */
static const double WIDE = 3, FILLING_S = 1e-5;

struct task {
    struct yoke_range chunk; /* empty if there is none */
    double started_s, busy_s, reply_s;
};

struct rank {
    double usual, speed; /* as multiples of home's usual one */
    struct speed learnt;
    double chunk_s;
    struct task task, ahead;
};

struct cluster {
    const struct scene *scene;
    struct truth truth;
    struct rank *ranks;
    struct plan plan;
    struct forecast forecast;
    struct yoke_sample samples[MOST_SAMPLES];
    uint64_t random;
    double now_s;
    long messages, done;
    int busy;
};

static double uniform(struct cluster *cluster)
{
    return (double)(next_random(&cluster->random) >> 11) / 0x1p53;
}

static double noise(struct cluster *cluster)
{
    return 1 + NOISE * 2 * (uniform(cluster) + uniform(cluster) + uniform(cluster) - 1.5);
}

static double computing_s(struct cluster *cluster, const struct rank *rank, struct yoke_range chunk)
{
    cluster->done += range_length(chunk);
    return truth_of(&cluster->truth, chunk) * cluster->scene->iteration_s / rank->speed *
               noise(cluster) +
           (rank->usual > WIDE ? FILLING_S : 0);
}

static void dispatch(struct cluster *cluster, int d)
{
    struct rank *rank = &cluster->ranks[d];
    if (!range_length(cluster->plan.shares[d].left) && cluster->plan.waiting &&
        cluster->plan.kind == SCHEDULE_LPS && cluster->now_s >= cluster->plan.settled_until_s)
        cluster->now_s += LOOK_S * cluster->plan.count;
    bool is_busy = range_length(rank->task.chunk);
    struct task *task = is_busy ? &rank->ahead : &rank->task;
    task->chunk = plan_take(&cluster->plan, d, cluster->now_s, NO_DUTY);
    if (!range_length(task->chunk))
        return;
    task->started_s = cluster->now_s;
    cluster->now_s += MESSAGE_S;
    task->busy_s = computing_s(cluster, rank, task->chunk);
    task->reply_s =
        fmax(cluster->now_s + 2 * LATENCY_S, is_busy ? rank->task.reply_s + MESSAGE_S : 0) +
        task->busy_s;
    cluster->messages += 2;
    cluster->busy++;
}

static void collect(struct cluster *cluster, int d)
{
    struct rank *rank = &cluster->ranks[d];
    cluster->now_s += MESSAGE_S;
    const struct task *task = &rank->task;
    double end_s = cluster->scene->is_one_host ? task->reply_s : cluster->now_s;
    plan_done(&cluster->plan, d, task->chunk, task->busy_s, end_s);
    rank->chunk_s =
        (rank->chunk_s + fmin(end_s - task->started_s - task->busy_s, 3 * rank->chunk_s)) / 2;
    rank->task = rank->ahead;
    rank->task.started_s = end_s;
    rank->ahead = (struct task){0};
    cluster->busy--;
}

/* Returns when the next reply comes. */
static double tend(struct cluster *cluster)
{
    double next_s = INFINITY;
    cluster->now_s += LOOK_S * cluster->plan.count;
    for (int d = HOME + 1; d < cluster->plan.count; d++) {
        const struct rank *rank = &cluster->ranks[d];
        while (range_length(rank->task.chunk) && rank->task.reply_s <= cluster->now_s)
            collect(cluster, d);
        if (!range_length(rank->task.chunk))
            dispatch(cluster, d);
        if (cluster->scene->is_one_host && range_length(rank->task.chunk) &&
            !range_length(rank->ahead.chunk))
            dispatch(cluster, d);
        next_s = range_length(rank->task.chunk) ? fmin(next_s, rank->task.reply_s) : next_s;
    }
    return next_s;
}

static void conduct(struct cluster *cluster)
{
    for (;;) {
        double next_s = tend(cluster);
        struct yoke_range chunk = plan_take(&cluster->plan, HOME, cluster->now_s, TENDS);
        if (!range_length(chunk) && cluster->busy) {
            cluster->now_s = fmax(cluster->now_s, next_s);
            continue;
        }
        if (!range_length(chunk) && !range_length(chunk = plan_leftover(&cluster->plan)))
            return;
        double busy_s = computing_s(cluster, &cluster->ranks[HOME], chunk);
        plan_done(&cluster->plan, HOME, chunk, busy_s, cluster->now_s += busy_s);
    }
}

/* Only history can tell where the peak is. The compiler can estimate the others' costs. */
static void predict(struct cluster *cluster, int launch)
{
    struct plan *plan = &cluster->plan;
    if (cluster->scene->load != DRIFTING_PEAK && plan->kind == SCHEDULE_LPS) {
        int count =
            (int)fmin(fmin(cluster->scene->launch_s / 4e-6, MOST_SAMPLES), (double)plan->range.end);
        forecast_pick(cluster->samples, count, plan->range);
        for (struct yoke_sample *sample = cluster->samples; sample < cluster->samples + count;
             sample++)
            sample->cost = truth_of(&cluster->truth,
                                    (struct yoke_range){sample->iteration, sample->iteration + 1});
        forecast_take_costs(&cluster->forecast, cluster->samples, count, plan->range);
        cluster->now_s += SAMPLE_S * count;
    }
    plan->load =
        plan->kind == SCHEDULE_LPS ? forecast_load(&cluster->forecast, plan->range) : &EVEN_LOAD;
    plan_choose_order(plan, plan->load == &cluster->forecast.by_history, launch);
}

/* Returns the sum of the speeds. A rank that has not been timed is taken to be like home. */
static double set_speeds(struct cluster *cluster, int launch)
{
    double sum = 0;
    for (int d = 0; d < cluster->plan.count; d++) {
        struct rank *rank = &cluster->ranks[d];
        bool is_halved = uniform(cluster) < STRAGGLERS || (d == 1 && cluster->scene->halved_from &&
                                                           launch >= cluster->scene->halved_from);
        sum += rank->speed = rank->usual * noise(cluster) * (is_halved ? 0.5 : 1);
        cluster->plan.models[d] = (struct device_model){
            .iteration_s = rank->learnt.unit_s ? rank->learnt.unit_s : cluster->scene->iteration_s,
            .chunk_s = d == HOME ? 0 : rank->chunk_s,
            .fill = rank->learnt.fill,
            .is_guess = !rank->learnt.unit_s,
            .is_wide = rank->usual > WIDE,
            .takes_ahead = d != HOME && cluster->scene->is_one_host};
    }
    return sum;
}

static void learn(struct cluster *cluster, struct speed *const *speeds)
{
    struct plan *plan = &cluster->plan;
    double mean, worst;
    if (plan_errors(plan, &mean, &worst))
        plan->window = window_after(plan->window, worst);
    learn_speeds(plan, speeds, 1);
    if (plan->kind != SCHEDULE_LPS)
        return;
    forecast_learn(&cluster->forecast, plan->range, plan->timings, plan->timing_count, plan->count);
    cluster->now_s += LESSON_S * plan->timing_count;
}

static void run_launch(struct cluster *cluster, int launch, struct speed *const *speeds,
                       struct outcome *outcome)
{
    const struct scene *scene = cluster->scene;
    long iterations = cluster->plan.range.end;
    truth_make(&cluster->truth, scene->load, iterations, launch);
    double bound_s = (double)iterations * scene->iteration_s / set_speeds(cluster, launch),
           start_s = cluster->now_s;
    cluster->messages = cluster->done = 0;
    predict(cluster, launch);
    double real_s = clock_seconds();
    plan_start(&cluster->plan, cluster->now_s += PLAN_S * scene->ranks);
    outcome->planning_s = fmin(outcome->planning_s, clock_seconds() - real_s);
    conduct(cluster);
    real_s = clock_seconds();
    learn(cluster, speeds);
    outcome->learning_s = fmin(outcome->learning_s, clock_seconds() - real_s);
    if (cluster->done != iterations)
        abort();
    double weight = launch < scene->unmeasured ? 0 : 1.0 / (scene->launches - scene->unmeasured);
    outcome->excess += weight * ((cluster->now_s - start_s) / bound_s - 1);
    outcome->messages += weight * (double)cluster->messages;
}

struct outcome simulate(const struct scene *scene)
{
    size_t count = (size_t)scene->ranks;
    struct cluster *cluster = grow_or_end(NULL, 1, sizeof *cluster);
    *cluster = (struct cluster){scene, .ranks = grow_or_end(NULL, count, sizeof(struct rank)),
                                .random = scene->seed, .now_s = 1};
    struct speed **speeds = (struct speed **)grow_or_end(NULL, count, sizeof(void *));
    double sum = 0;
    for (int d = 0; d < scene->ranks; d++) {
        double usual = d == HOME ? 1 : d == 1 ? 10 : d == 2 ? 0.1 : pow(100, uniform(cluster)) / 10;
        cluster->ranks[d] = (struct rank){usual, .chunk_s = 6e-5};
        speeds[d] = &cluster->ranks[d].learnt;
        sum += usual;
    }
    struct outcome outcome = {.iterations = floor(scene->launch_s * sum / scene->iteration_s),
                              .planning_s = INFINITY,
                              .learning_s = INFINITY};
    cluster->plan = (struct plan){.kind = scene->schedule,
                                  .chunk = scene->chunk,
                                  .range = {0, (long)outcome.iterations},
                                  .grain = 8,
                                  .window = window_after(0, 1),
                                  .threads = 1,
                                  .count = scene->ranks,
                                  .models = grow_or_end(NULL, count, sizeof(struct device_model)),
                                  .shares = grow_or_end(NULL, count, sizeof(struct share))};
    for (int launch = 0; launch < scene->launches; launch++)
        run_launch(cluster, launch, speeds, &outcome);
    plan_free(&cluster->plan);
    forecast_free(&cluster->forecast);
    free(cluster->plan.models);
    free(cluster->plan.shares);
    free(cluster->ranks);
    free((void *)speeds);
    free(cluster);
    return outcome;
}
