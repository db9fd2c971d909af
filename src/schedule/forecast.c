#include "schedule/forecast.h"

#include "base/common.h"
#include "base/status.h"

#include <stdlib.h>

enum { FEWEST_CUTS = 32, MOST_CUTS = 256, CUTS_PER_TAKER = 16 };

/* Samples are averaged in groups until a group is this near the truth, but there are this many
 * groups. */
static const double GROUP_ERROR = 0.15;
enum { FEWEST_GROUPS = 16 };

/* Even an iteration that is said to cost nothing takes this part of the mean. */
static const double LEAST_COST = 0.01, LARGEST_COST = 1e100;

/* Costs see what history cannot, such as new data, so history must be clearly better. */
static const double GOOD_ENOUGH = 0.03, CLEARLY_BETTER = 0.7;

/* Detail inside a chunk was not measured, so this much of it fades. */
static const double FADING = 0.05;

/* Steps through the nearly equal parts of a length. A division for each would take longer than all
 * else that is done with a sample. */
struct parts {
    long count, least, spare, carried;
};

static struct parts parts_of(long length, long count)
{
    return (struct parts){count, length / count, length % count, 0};
}

static long next_length(struct parts *parts)
{
    parts->carried += parts->spare;
    bool is_longer = parts->carried >= parts->count;
    parts->carried -= is_longer ? parts->count : 0;
    return parts->least + is_longer;
}

/* A fixed stride would keep meeting the same column of a grid. */
void forecast_pick(struct yoke_sample *samples, int count, struct yoke_range range)
{
    uint64_t random = 0;
    struct parts parts = parts_of(range_length(range), MAX(count, 1));
    for (long i = 0, begin = range.begin, length; i < count; i++, begin += length) {
        length = next_length(&parts);
        uint64_t span = (uint64_t)MIN(length, INT32_MAX);
        samples[i].iteration = begin + (long)((next_random(&random) >> 32) * span >> 32);
    }
}

static double cost_of(const struct yoke_sample *sample)
{
    return sample->cost > 0 ? MIN(sample->cost, LARGEST_COST) : 0;
}

/* Where the costs between samples are unknown, what tells neighbouring samples apart is noise. This
 * gives its variance, in the square of the costs' unit. */
static double mean_of(const struct yoke_sample *samples, int count, double *noise)
{
    double sum = 0, steps = 0, last = cost_of(samples);
    for (int i = 0; i < count; i++) {
        double cost = cost_of(&samples[i]);
        sum += cost;
        steps += (cost - last) * (cost - last);
        last = cost;
    }
    *noise = steps / 2 / count;
    return sum / count;
}

/* Leaves each group's mean in the `sum` of the knot that ends it. Returns their variance. */
static double average_groups(struct knot *knots, int groups, const struct yoke_sample *samples,
                             int count, struct yoke_range range, double mean)
{
    double variance = 0, part = (double)range_length(range) / count;
    struct parts parts = parts_of(count, groups);
    for (int g = 1, i = 0; g <= groups; g++) {
        int first = i, end = first + (int)next_length(&parts);
        double sum = 0;
        for (; i < end; i++)
            sum += cost_of(&samples[i]);
        knots[g] = (struct knot){(double)range.begin + part * end, sum / (mean * (end - first))};
        variance += (knots[g].sum - 1) * (knots[g].sum - 1);
    }
    knots[0] = (struct knot){(double)range.begin, 0};
    knots[groups].at = (double)range.end;
    return variance / groups;
}

double forecast_take_costs(struct forecast *forecast, const struct yoke_sample *samples, int count,
                           struct yoke_range range)
{
    double noise, mean = mean_of(samples, count, &noise);
    forecast->by_costs.count = 0;
    if (mean < 1 / LARGEST_COST)
        return 0;
    noise = count < range_length(range) ? noise / (mean * mean) : 0;
    int groups =
        MIN(MAX((int)(count / MAX(noise / (GROUP_ERROR * GROUP_ERROR), 1)), FEWEST_GROUPS), count);
    struct knot *knots = load_resize(&forecast->by_costs, groups + 1);
    double variance = average_groups(knots, groups, samples, count, range, mean);
    double credit = MAX(1 - noise * groups / count / MAX(variance, 1e-9), 0);
    double sum = 0;
    for (int g = 1; g <= groups; g++)
        knots[g].sum = sum +=
            (knots[g].at - knots[g - 1].at) * (1 + credit * (knots[g].sum - 1) + LEAST_COST);
    load_normalise(&forecast->by_costs);
    return mean;
}

static bool covers(const struct load *load, struct yoke_range range)
{
    return load->count && load->knots[0].at == (double)range.begin &&
           load->knots[load->count - 1].at == (double)range.end;
}

static void recall(struct forecast *forecast, struct yoke_range range)
{
    struct knot *knots = load_resize(&forecast->by_history, forecast->cuts + 1);
    double begin = (double)range.begin, length = (double)range_length(range), place = 0;
    for (int i = 0; i <= forecast->cuts; i++) {
        double expected = forecast->places[i] + forecast->momentum * forecast->moves[i];
        double least_step =
            i ? MIN(forecast->places[i] - forecast->places[i - 1], 1 - place) / 4 : 0;
        place = MAX(MIN(expected, 1), place + least_step);
        knots[i] = (struct knot){begin + length * place, begin + length * i / forecast->cuts};
    }
    knots[forecast->cuts] = (struct knot){(double)range.end, (double)range.end};
}

static struct load *choice_of(struct forecast *forecast)
{
    bool history_wins = forecast->cuts && forecast->costs_error > GOOD_ENOUGH &&
                        forecast->history_error < CLEARLY_BETTER * forecast->costs_error;
    return forecast->by_costs.count && !history_wins ? &forecast->by_costs : &forecast->by_history;
}

const struct load *forecast_load(struct forecast *forecast, struct yoke_range range)
{
    if (!covers(&forecast->by_costs, range))
        forecast->by_costs.count = 0;
    if (forecast->cuts && !covers(&forecast->by_history, range))
        recall(forecast, range);
    return choice_of(forecast);
}

static int by_beginning(const void *a, const void *b)
{
    long left = ((const struct timing *)a)->range.begin;
    long right = ((const struct timing *)b)->range.begin;
    return (left > right) - (left < right);
}

static double load_per_second(const struct load *load, const struct timing *timings, int count)
{
    double sum = 0, seconds = 1e-12;
    for (int i = 0; i < count; i++) {
        sum += load_of(load, timings[i].range);
        seconds += timings[i].seconds;
    }
    return sum / seconds;
}

static double error_of(const struct load *load, const struct timing *timings, int count)
{
    double rate = load_per_second(load, timings, count), off = 0, sum = 1e-12;
    for (int i = 0; i < count; i++) {
        double measured = timings[i].seconds * rate;
        off += __builtin_fabs(measured - load_of(load, timings[i].range));
        sum += measured;
    }
    return off / sum;
}

/* From the load that was predicted before a place to that which was measured there. What was not
 * timed is taken to have been as predicted. */
static struct load correction_of(const struct load *used, struct yoke_range range,
                                 const struct timing *timings, int count)
{
    struct load correction = {0};
    struct knot *knots = load_resize(&correction, 2 * count + 2), *at = knots;
    double rate = load_per_second(used, timings, count);
    *at = (struct knot){(double)range.begin, 0};
    for (int i = 0; i <= count; i++) {
        double begin = load_before(used, (double)(i < count ? timings[i].range.begin : range.end));
        at[1] = (struct knot){begin, at->sum + MAX(begin - at->at, 0)};
        at += begin > at->at || i == count;
        if (i < count) {
            at[1] = (struct knot){load_before(used, (double)timings[i].range.end),
                                  at->sum + MAX(timings[i].seconds, 1e-12) * rate};
            at++;
        }
    }
    correction.count = (int)(at - knots) + 1;
    return correction;
}

static void measure_places(double *places, int cuts, const struct load *used,
                           struct yoke_range range, const struct load *correction)
{
    const struct knot *k = correction->knots, *last = k + correction->count - 1;
    double from = (double)range.begin, to = load_reaching(used, k[1].at);
    for (int i = 1; i < cuts; i++) {
        double sum = last->sum * i / cuts;
        for (; k + 1 < last && k[1].sum <= sum; k++) {
            from = to;
            to = load_reaching(used, k[2].at);
        }
        double part = MIN((sum - k->sum) / MAX(k[1].sum - k->sum, 1e-100), 1);
        double at = (1 - FADING) * load_reaching(used, k->at + part * (k[1].at - k->at)) +
                    FADING * (from + part * (to - from));
        places[i] =
            MIN(MAX((at - (double)range.begin) / (double)range_length(range), places[i - 1]), 1);
    }
    places[cuts] = 1;
}

/* Regresses this move on the last. A move counts by the load that it passes, and one far larger
 * than the last is a jump, which is not expected again. */
static void follow(struct forecast *forecast, const double *places)
{
    double both = 0, before = 0, moved = 0;
    for (int i = 1; i < forecast->cuts; i++) {
        double weight = 1 / (places[i + 1] - places[i - 1] + 1e-9);
        double move = places[i] - forecast->places[i];
        both += weight * move * forecast->moves[i];
        before += weight * forecast->moves[i] * forecast->moves[i];
        moved += __builtin_fabs(move);
        forecast->moves[i] = move;
    }
    if (before > 0 && forecast->moved < 4 * moved)
        forecast->momentum = (forecast->momentum + MIN(MAX(both / before, -0.5), 1)) / 2;
    if (moved > 4 * forecast->moved)
        memset(forecast->moves, 0,
               (size_t)(forecast->moved > 0) * (size_t)forecast->cuts * sizeof(double));
    forecast->moved = moved;
}

static void start_history(struct forecast *forecast, const double *places, int cuts)
{
    size_t count = (size_t)cuts + 1;
    forecast->places = grow_or_end(forecast->places, 2 * count, sizeof *places);
    forecast->moves = memset(forecast->places + count, 0, count * sizeof *places);
    memcpy(forecast->places, places, count * sizeof *places);
    forecast->cuts = cuts;
    forecast->moved = forecast->momentum = 0;
}

static void blend(double *error, double sample)
{
    *error = *error ? (3 * *error + sample) / 4 : sample;
}

double forecast_learn(struct forecast *forecast, struct yoke_range range, struct timing *timings,
                      int count, int takers)
{
    const struct load *used = choice_of(forecast);
    double error = error_of(used, timings, count);
    if (forecast->by_costs.count && forecast->cuts) {
        bool by_costs = used == &forecast->by_costs;
        blend(&forecast->costs_error,
              by_costs ? error : error_of(&forecast->by_costs, timings, count));
        blend(&forecast->history_error,
              by_costs ? error_of(&forecast->by_history, timings, count) : error);
    }
    qsort(timings, (size_t)count, sizeof *timings, by_beginning);
    struct load correction = correction_of(used, range, timings, count);
    int cuts = MAX(MIN(MAX(CUTS_PER_TAKER * takers, FEWEST_CUTS), MOST_CUTS), forecast->cuts);
    double places[MOST_CUTS + 1];
    places[0] = 0;
    measure_places(places, cuts, used, range, &correction);
    free(correction.knots);
    if (cuts == forecast->cuts) {
        follow(forecast, places);
        memcpy(forecast->places, places, ((size_t)cuts + 1) * sizeof *places);
    } else {
        start_history(forecast, places, cuts);
    }
    forecast->by_history.count = 0;
    return error;
}

void forecast_restore(struct forecast *forecast, const double *places, int cuts)
{
    bool sound = cuts >= FEWEST_CUTS && cuts <= MOST_CUTS && places[0] == 0 && places[cuts] == 1;
    for (int i = 0; i < cuts && sound; i++)
        sound = places[i] <= places[i + 1];
    if (sound)
        start_history(forecast, places, cuts);
}

void forecast_free(struct forecast *forecast)
{
    free(forecast->by_costs.knots);
    free(forecast->by_history.knots);
    free(forecast->places);
}
