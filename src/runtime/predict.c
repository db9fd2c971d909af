#include "runtime/predict.h"

#include "base/common.h"
#include "runtime/keeper.h"
#include "runtime/ranks.h"
#include "runtime/runtime.h"
#include "runtime/share.h"

#include <stdlib.h>

enum { FEWEST_SAMPLES = 16, FIRST_SAMPLES = 1024 };

/* Threads steal for next to nothing, so this many for each will do, unless all can be had. */
enum { THREAD_SAMPLES = 256 };

/* A launch gets a sample for each stretch of this length, and so spends about 1% on them. */
static const double SAMPLE_EVERY_S = 4e-6;

/* A shorter launch is not worth predicting. Lessons are this far apart for each thread that is
 * timed. */
static const double SHORTEST_PREDICTED_S = 2e-5, LESSON_EVERY_S = 3e-4;

struct foresight *foresight_of(struct notes *notes)
{
    return notes->foresight =
               notes->foresight ? notes->foresight : calloc(1, sizeof *notes->foresight);
}

static bool is_predictable(const struct yoke_loop *loop, int threads)
{
    return (loop->flags & YOKE_LOOP_UNEVEN) && runtime.settings.schedule == SCHEDULE_LPS &&
           ((threads != 1 && !keeps_parts(loop)) ||
            ((loop->flags & YOKE_LOOP_ANYWHERE) && share_is_conceivable()));
}

/* A cost could follow a stale index to anywhere. */
static bool is_all_at_home(const char *watched)
{
    return !watched || !yoke_resident || !keeper_ledger()->away.count;
}

static int pick(struct notes *notes, struct yoke_range range, double work, int threads)
{
    struct foresight *foresight = notes->foresight;
    int takers = MAX(threads, 1) * (1 + ranks_count());
    double wanted =
        !notes->measured || work <= 0
            ? FIRST_SAMPLES
            : notes->unit_s * work * (double)range_length(range) / takers / SAMPLE_EVERY_S;
    if (!ranks_count() && wanted < (double)range_length(range))
        wanted = MIN(wanted, THREAD_SAMPLES * takers);
    int count =
        (int)MIN(MIN(MAX(wanted, FEWEST_SAMPLES), MOST_SAMPLES), (double)range_length(range));
    foresight->samples = reserve_or_end(foresight->samples, &foresight->sample_capacity, count,
                                        sizeof *foresight->samples);
    forecast_pick(foresight->samples, count, range);
    foresight->range = range;
    return foresight->sample_count = count;
}

EXPORT int yoke_pick_samples(const struct yoke_call *call, struct yoke_sample **samples)
{
    long total = call_iterations(call);
    struct notes *notes = total ? notes_for(call->loop) : NULL;
    if (!notes || !foresight_of(notes))
        return 0;
    int threads = MAX(call->loop->team->default_threads(), call->loop->team->current_threads());
    notes->foresight->sample_count = 0;
    if (!is_predictable(call->loop, threads) || !is_all_at_home(call->watched))
        return 0;
    int count = pick(notes, (struct yoke_range){0, total}, notes->foresight->work, threads);
    *samples = notes->foresight->samples;
    return count;
}

static void take_samples(const struct launch *launch, struct foresight *foresight)
{
    double mean = forecast_take_costs(&foresight->forecast, foresight->samples,
                                      foresight->sample_count, foresight->range);
    if (mean > 0 && foresight->cost_unit <= 0)
        foresight->cost_unit = launch->work / mean;
    foresight->work = mean * foresight->cost_unit;
}

void predict_load(struct launch *launch)
{
    const struct iterations *all = &launch->iterations;
    struct notes *notes = launch->notes;
    struct foresight *foresight =
        is_predictable(all->loop, launch->threads) ? foresight_of(notes) : NULL;
    if (!foresight)
        return;
    double work = foresight->work > 0 ? foresight->work : launch->work;
    double unit_s = notes->unit_s * (double)range_length(all->range) / MAX(launch->threads, 1);
    if (all->loop->estimate && is_all_at_home(launch->watched) &&
        (!notes->measured || unit_s * work > SHORTEST_PREDICTED_S)) {
        int count = pick(notes, all->range, work, launch->threads);
        all->loop->estimate(all->arguments, all->counts, foresight->samples, count);
    }
    if (foresight->sample_count && foresight->range.end == all->range.end)
        take_samples(launch, foresight);
    foresight->sample_count = 0;
    foresight->range = all->range;
    launch->work = foresight->work > 0 ? foresight->work : launch->work;
    if (notes->measured && unit_s * launch->work < SHORTEST_PREDICTED_S)
        return;

    launch->load = forecast_load(&foresight->forecast, all->range);
    notes->predictor = !launch->load->count                              ? "even"
                       : launch->load == &foresight->forecast.by_history ? "history"
                       : all->loop->estimate                             ? "shape"
                                                                         : "pragma";
    foresight->unlearnt_s += unit_s * launch->work;
    if (!notes->measured || foresight->unlearnt_s > LESSON_EVERY_S * MAX(launch->threads, 1)) {
        foresight->unlearnt_s = 0;
        launch->foresight = foresight;
    }
}

struct timing *predict_timings(const struct launch *launch, int count)
{
    struct foresight *foresight = launch->foresight;
    foresight->timings = reserve_or_end(foresight->timings, &foresight->timing_capacity, count,
                                        sizeof *foresight->timings);
    return foresight->timings;
}

double predict_learn(const struct launch *launch, struct timing *timings, int count, int takers)
{
    return forecast_learn(&launch->foresight->forecast, launch->foresight->range, timings, count,
                          takers);
}
