/* Learns from a shared launch: what its workers' links cost, how fast each device was, where the
 * load lay, and whether sharing paid. */
#include "base/clock.h"
#include "base/common.h"
#include "runtime/predict.h"
#include "runtime/ranks.h"
#include "runtime/runtime.h"
#include "runtime/share.h"
#include "runtime/timeline.h"

#include <stdlib.h>

/* A transfer this large tells the link's speed rather than its latency. */
enum { LARGE_BYTES = 1 << 18 };

/* One this small tells the latency, unless it takes this long. */
enum { SMALL_BYTES = 1 << 15 };
static const double SLOW_S = 1e-3;

static void blend(double *estimate, double sample)
{
    *estimate = (*estimate + sample) / 2;
}

/* Another rank keeps its own timeline. */
void review_count(struct shared_launch *shared, int index, double end_s)
{
    const struct post *post = &shared->posts[index];
    const struct task *task = &post->task;
    task->pairing->tally.iterations += task->done;
    task->pairing->tally.busy_s += task->busy_s;
    task->pairing->tally.bytes += task->bytes;
    if (runtime.tracing && index >= ranks_count())
        timeline_note(shared->launch->iterations.loop, worker_at(index)->device, post->started_s,
                      end_s, task->done);
}

/* One slow answer, as from a rank that was asleep, may at most double an estimate. */
void review_link(struct worker *worker, const struct task *task, double elapsed_s)
{
    double overhead_s = MAX(elapsed_s - task->busy_s, 1e-6), bytes = (double)task->bytes;
    worker->has_learnt = true;
    if (bytes * worker->byte_s < worker->chunk_s || (bytes < SMALL_BYTES && overhead_s < SLOW_S) ||
        (bytes < LARGE_BYTES && overhead_s < 3 * worker->chunk_s)) {
        blend(&worker->chunk_s,
              MIN(MAX(overhead_s - bytes * worker->byte_s, overhead_s / 2), 3 * worker->chunk_s));
        return;
    }
    blend(&worker->byte_s,
          MIN(MAX(overhead_s - worker->chunk_s, overhead_s / 2) / bytes, 3 * worker->byte_s));
    blend(&worker->packing_byte_s, MIN(task->packing_s / bytes, 3 * worker->packing_byte_s));
}

static void learn_devices(struct shared_launch *shared)
{
    const struct launch *launch = shared->launch;
    struct plan *plan = &shared->plan;
    struct notes *notes = launch->notes;
    struct speed *home = &shared->sharing->home;
    home->unit_s = notes->measured ? notes->unit_s : 0;
    struct speed **speeds = (struct speed **)grow_or_end(NULL, (size_t)plan->count, sizeof(void *));
    for (int d = HOME; d < plan->count; d++)
        speeds[d] = d == HOME ? home : &shared->sharing->pairings[d - 1].speed;
    learn_speeds(plan, speeds, launch->work);
    free((void *)speeds);
    notes->measured = home->unit_s > 0;
    notes->unit_s = notes->measured ? home->unit_s : notes->unit_s;
    if (launch->foresight && plan->timing_count)
        predict_learn(launch, plan->timings, plan->timing_count, plan->count);
}

void review_launch(struct shared_launch *shared)
{
    const struct launch *launch = shared->launch;
    struct sharing *sharing = shared->sharing;
    struct notes *notes = launch->notes;
    double wall_s = clock_seconds() - shared->start_s,
           load = load_of(launch->load, shared->plan.range);
    double home_s = shared->home_thread_s / MAX(shared->plan.threads, 1), mean, worst;
    notes->spent_s += wall_s;
    notes->cpu.iterations += shared->home_iterations;
    notes->cpu.busy_s += home_s;
    if (runtime.tracing && shared->home_iterations)
        timeline_note(launch->iterations.loop, CPU_DEVICE, shared->start_s, shared->home_end_s,
                      shared->home_iterations);
    if (!shared->plan.random && plan_errors(&shared->plan, &mean, &worst)) {
        sharing->window = window_after(sharing->window, worst);
        notes->errors += mean;
        notes->predictions++;
    }
    learn_devices(shared);
    if (shared->home_iterations == range_length(shared->plan.range) || !shared->home_iterations)
        return;

    /* In an uneven loop, home's iterations may have been cheaper than predicted. */
    bool slower = wall_s * shared->home_load > home_s * load &&
                  (!(launch->iterations.loop->flags & YOKE_LOOP_UNEVEN) || home_s < wall_s / 2);
    sharing->setbacks = slower ? MIN(sharing->setbacks + 1, MOST_SETBACKS) : 0;
    sharing->resting = (1L << sharing->setbacks) / 4;
}
