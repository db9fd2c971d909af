/* A plan as it runs: its chunks, and the window that evens out what the prediction missed. */
#include "schedule/plan.h"

#include "base/common.h"
#include "base/status.h"

#include <stdlib.h>

enum {
    DYNAMIC_CHUNKS_PER_DEVICE = 32,
    CHUNK_GROWTH = 4,
    MOST_TIMINGS = 1 << 15,
    FINEST_TIMING = 256
};

/* Shorter chunks would spend a noticeable part of their time on the plan's lock. */
static const double SHORTEST_HOME_CHUNK_S = 5e-6;

/* Parts of a launch's time: too small to cut further, and too large to be late by. */
static const double FINEST = 0.005, LATE = 0.025;

/* Of its share, a device that has never been timed takes this much first. */
static const double FIRST_PROBE = 1.0 / 32;

/* Chunks are this many times their overhead where the launch allows, and never under the second. */
static const double WELL_REPAID = 8, BARELY_REPAID = 4;

/* Where chunks cost next to nothing, a wide window is cheap insurance. */
static const double INSURED_WINDOW = 0.67, NEXT_TO_NOTHING = 1e-3;

/* The thread that tends comes back before a device is due, by as much of the window as that device
 * outweighs it. From then on it comes this often: more so, the less its own work matters. */
static const double POLLS_PER_LAUNCH = 400, SHORTEST_POLL_S = 2e-5, LONGEST_POLL_S = 1e-3;

/* Home's chunks are at most this part of a launch, to notice a newcomer or a change of speed,
 * or to show where the load lies. */
static const double CHUNKS_PER_LAUNCH = 2, CHUNKS_FOR_HISTORY = 16, LONGEST_CHUNK_S = 1e-2;

/* History may miss by far in one place. A device under this part of the mean speed loses little by
 * caution: it keeps the widest window, and takes no iteration for lighter than the mean by more
 * than this. */
static const double MINOR = 0.5, MOST_LIGHTER = 2;

/* A device with this part of all speed gets its next chunk this part of a launch ahead. For the
 * many small ones, that would cost more where one is late than their waiting does. */
static const double MAJOR = 0.15, LEAD = 0.1;

/* As far as is known now. */
static double iteration_s(const struct plan *plan, int device)
{
    const struct device_model *model = &plan->models[device];
    double pace_s = plan->shares[device].pace_s;
    return pace_s > 0 ? pace_s + model->moving_s : model->iteration_s;
}

static double load_between(const struct plan *plan, long begin, long end)
{
    return order_before(&plan->order, end) - order_before(&plan->order, begin);
}

/* Until the launch should end. */
static double rest_s(const struct plan *plan, double now_s)
{
    return MAX(plan->deadline_s - now_s, plan->waiting_load / plan->speed);
}

/* A device that is overdue has slowed by at least as much, and may take as long again. */
static double slowing_of(const struct share *share, double now_s)
{
    return share->is_busy && now_s > share->free_at_s
               ? (now_s - share->started_s) / MAX(share->free_at_s - share->started_s, 1e-9)
               : 1;
}

/* When it will have done the chunks that it has. */
static double idle_at_s(const struct share *share, double now_s)
{
    return !share->is_busy ? now_s
                           : MAX(share->free_at_s, 2 * now_s - share->free_at_s) +
                                 share->ahead_s * slowing_of(share, now_s);
}

static double finish_s(const struct plan *plan, int device, double now_s)
{
    const struct share *share = &plan->shares[device];
    return idle_at_s(share, now_s) + plan_overhead_s(plan, device) +
           share->left_load * iteration_s(plan, device) * slowing_of(share, now_s);
}

/* For how long the thread that tends may be away, however little it takes. */
static double home_absence_s(const struct plan *plan)
{
    struct yoke_range left = plan->shares[HOME].left;
    double load = load_between(plan, left.begin, MIN(left.begin + plan->grain, left.end));
    return load * iteration_s(plan, HOME) * plan->threads +
           MIN(plan->interruption_s, LATE * plan->span_s);
}

/* A device that has never been timed must first show its speed. */
static bool works_ahead(const struct plan *plan, int device)
{
    const struct device_model *model = &plan->models[device];
    const struct share *share = &plan->shares[device];
    return model->takes_ahead && plan->kind == SCHEDULE_LPS && takes_part(plan, HOME) &&
           (!model->is_guess || share->pace_s > 0) && share->speed > MAJOR * plan->speed;
}

static bool is_due_ahead(const struct plan *plan, int device, double now_s)
{
    const struct share *share = &plan->shares[device];
    if (share->ahead_s > 0)
        return false;
    if (plan->random)
        return plan->models[device].takes_ahead;
    return works_ahead(plan, device) &&
           share->free_at_s - now_s < LEAD * plan->span_s + 2 * home_absence_s(plan);
}

/* Takes the far end of the share that would finish last: as much as lets both finish together. */
static void steal(struct plan *plan, int thief, double now_s)
{
    int victim = -1;
    double latest_s = 0;
    for (int d = 0; d < plan->count; d++) {
        double own_s = range_length(plan->shares[d].left) ? finish_s(plan, d, now_s) : -1;
        if (own_s > latest_s) {
            latest_s = own_s;
            victim = d;
        }
    }
    double overhead_s = plan_overhead_s(plan, thief),
           spare_s = latest_s - idle_at_s(&plan->shares[thief], now_s) - overhead_s;
    if (latest_s - now_s < FINEST * plan->span_s)
        plan->settled_until_s = now_s + FINEST * plan->span_s / 2;
    if (victim < 0 || spare_s < overhead_s + (thief == HOME ? 0 : FINEST * plan->span_s))
        return;
    /* If it seemed fast, that may have been the load where it was. */
    if (!plan->models[thief].is_guess && iteration_s(plan, thief) < plan->models[thief].iteration_s)
        plan->shares[thief].pace_s = 0;
    const struct share *share = &plan->shares[victim];
    struct yoke_range left = share->left;
    double thief_s = iteration_s(plan, thief),
           victim_s = iteration_s(plan, victim) * slowing_of(share, now_s);
    long cut = plan_reach(plan, left, MAX(share->left_load - spare_s / (thief_s + victim_s), 0));
    if (cut == left.end)
        cut = left.begin + (range_length(left) - 1) / plan->grain * plan->grain;
    if (load_between(plan, cut, left.end) * thief_s > spare_s)
        return;
    plan_assign(plan, thief, (struct yoke_range){cut, left.end});
    plan_assign(plan, victim, (struct yoke_range){left.begin, cut});
}

/* Takes all that a failed device left. */
static void adopt(struct plan *plan, int heir)
{
    for (int d = HOME + 1; d < plan->count && !range_length(plan->shares[heir].left); d++) {
        if (!takes_part(plan, d)) {
            plan_assign(plan, heir, plan->shares[d].left);
            plan_assign(plan, d, (struct yoke_range){0, 0});
        }
    }
}

static double longest_home_chunk_s(const struct plan *plan, double now_s, enum thread_duty duty)
{
    double launch_s = plan->span_s > 0 && !plan->models[HOME].is_guess
                          ? plan->span_s
                          : plan->models[HOME].iteration_s * (double)range_length(plan->range);
    double part = MIN(2 * plan->shares[HOME].speed / plan->speed / plan->threads, 1);
    double poll_s = MIN(MAX(launch_s * part / POLLS_PER_LAUNCH, SHORTEST_POLL_S), LONGEST_POLL_S);
    double longest_s =
        MIN(launch_s / (plan->shuffle || plan->models[HOME].is_guess ? CHUNKS_FOR_HISTORY
                                                                     : CHUNKS_PER_LAUNCH),
            LONGEST_CHUNK_S);
    for (int d = HOME + 1; duty == TENDS && d < plan->count && longest_s > poll_s; d++) {
        const struct share *share = &plan->shares[d];
        double weight =
            plan->shuffle
                ? 1
                : share->speed / (share->speed + plan->shares[HOME].speed / plan->threads);
        if (share->is_busy)
            longest_s = MIN(longest_s, (1 - plan->window * weight * weight) *
                                           (MAX(share->free_at_s - now_s, 0) + share->ahead_s));
    }
    return duty == SENDS ? poll_s : MAX(longest_s, poll_s);
}

/* While its speed is a guess, chunks grow by steps, lest one keep a thread away for long. */
static double home_load(const struct plan *plan, double longest_s)
{
    const struct share *share = &plan->shares[HOME];
    double thread_s = iteration_s(plan, HOME) * plan->threads;
    double load = MIN(MAX(share->left_load / (2 * plan->threads), SHORTEST_HOME_CHUNK_S / thread_s),
                      longest_s / thread_s);
    load = MAX(load, MIN(BARELY_REPAID * plan->models[HOME].fill, plan->span_s / 4 / thread_s));
    if (plan->blind)
        return MIN(load, share->last_load * 2);
    return share->chunks && plan->models[HOME].is_guess ? MIN(load, share->last_load * CHUNK_GROWTH)
                                                        : load;
}

static bool is_cautious(const struct plan *plan, int device)
{
    return plan->shuffle && plan->count < MINOR * iteration_s(plan, device) * plan->speed;
}

/* A chunk is as large as would not be late if its device slowed by as much as the window allows
 * for. The larger the device's `part` of all speed, the longer the whole launch would then take. */
static double worker_load(const struct plan *plan, int device, double now_s)
{
    const struct share *share = &plan->shares[device];
    const struct device_model *model = &plan->models[device];
    double overhead_s = plan_overhead_s(plan, device) - (share->chunks ? 0 : model->start_s);
    double each_s = iteration_s(plan, device), part = MIN(1 / each_s / plan->speed, 1);

    double waste_s = overhead_s * MIN(part * plan->count, 1);
    double window = MAX(plan->window, waste_s < NEXT_TO_NOTHING * plan->span_s ? INSURED_WINDOW
                                      : share->chunks                          ? 0.5
                                                                               : 0);
    if (is_cautious(plan, device))
        window = WIDEST_WINDOW;
    double free_s = MAX(rest_s(plan, now_s) - (idle_at_s(share, now_s) - now_s), 0);
    double load = MIN(share->left_load, free_s / each_s) / (part + (1 - part) / (1 - window));
    double repaid_s = MIN(WELL_REPAID * waste_s, plan->span_s / 3);
    double least = MAX(MAX(BARELY_REPAID * overhead_s, FINEST * plan->span_s), repaid_s) / each_s;
    if (works_ahead(plan, device))
        least = MAX(least, home_absence_s(plan) / each_s);
    if (model->is_guess) {
        double most = share->chunks ? MAX(share->last_load * CHUNK_GROWTH,
                                          BARELY_REPAID * overhead_s / each_s)
                                    : share->left_load * FIRST_PROBE;
        load = MIN(load, most);
        least = MIN(least, most);
    }

    load = MAX(load, least);
    return share->left_load - load < least / 2 ? share->left_load : load;
}

/* Where the next chunk of some positions ends. */
static long chunk_end(const struct plan *plan, int device, struct yoke_range left, double now_s,
                      enum thread_duty duty)
{
    long length = range_length(left), size;
    if (plan->random) {
        size = 1 + (long)(next_random(plan->random) % (2 * (uint64_t)length));
        return left.begin + MIN(size, length);
    }
    if (has_common_queue(plan)) {
        long takers = (long)plan_participants(plan) * (device == HOME ? plan->threads : 1);
        size = plan->kind == SCHEDULE_GUIDED
                   ? length / (2 * takers)
                   : range_length(plan->range) / (DYNAMIC_CHUNKS_PER_DEVICE * takers);
        size = plan->chunk ? plan->chunk : MAX(size / plan->grain, 1) * plan->grain;
    } else if (device == HOME) {
        size = plan_reach(plan, left, home_load(plan, longest_home_chunk_s(plan, now_s, duty))) -
               left.begin;
    } else if (plan->kind == SCHEDULE_STATIC ||
               (!takes_part(plan, HOME) && plan_participants(plan) == 1)) {
        size = length;
    } else {
        double load = worker_load(plan, device, now_s);
        size = plan_reach(plan, left, load) - left.begin;
        if (is_cautious(plan, device) && (double)size > MOST_LIGHTER * load)
            size = (long)(MOST_LIGHTER * load) / plan->grain * plan->grain;
    }
    return left.begin + MIN(MAX(size, plan->chunk ? 1 : plan->grain), length);
}

/* A slow device leaves alone a grain that it would be late with. A faster one will steal it. */
static bool is_too_heavy(const struct plan *plan, int device, long length, double seconds,
                         double now_s)
{
    return device != HOME && length <= plan->grain && takes_part(plan, HOME) &&
           !plan->models[HOME].is_guess && !plan->models[device].is_guess &&
           plan->models[device].iteration_s > 2 * plan->fastest_s &&
           seconds > rest_s(plan, now_s) + LATE * plan->span_s;
}

/* Whether a device would lose more by waiting for the thread that tends it to do even one grain,
 * than that thread would by waiting for the device. */
static bool would_hold_up(const struct plan *plan, long length, double seconds, double now_s)
{
    double own = plan->shares[HOME].speed / plan->threads;
    for (int d = HOME + 1; length <= plan->grain && seconds > LONGEST_POLL_S / 4 && d < plan->count;
         d++) {
        const struct share *share = &plan->shares[d];
        double due_s = __builtin_fabs(share->free_at_s + share->ahead_s - now_s);
        if (share->is_busy && !plan->blind && (seconds - due_s) * share->speed > due_s * own)
            return true;
    }
    return false;
}

struct yoke_range plan_take(struct plan *plan, int device, double now_s, enum thread_duty duty)
{
    struct share *share = &plan->shares[device];
    int owner = has_common_queue(plan) ? HOME : device;
    bool predicts = !plan->random && plan->kind == SCHEDULE_LPS;
    if (!takes_part(plan, device) || !plan->waiting ||
        (share->is_busy && !is_due_ahead(plan, device, now_s)))
        return (struct yoke_range){0, 0};
    bool has_run_out = !range_length(plan->shares[owner].left);
    if (has_run_out && (!predicts || plan_can_pay(plan, device))) {
        if (plan->has_failure)
            adopt(plan, owner);
        if (predicts && !range_length(share->left) &&
            (device == HOME || now_s >= plan->settled_until_s))
            steal(plan, device, now_s);
    }
    struct yoke_range left = plan->shares[owner].left;
    if (!range_length(left))
        return (struct yoke_range){0, 0};

    struct yoke_range chunk = order_iterations(
        &plan->order, (struct yoke_range){left.begin, chunk_end(plan, device, left, now_s, duty)});
    double load = load_of(plan->load, chunk);
    double seconds = plan_overhead_s(plan, device) + load * iteration_s(plan, device);
    /* plan_fail needs what is left to follow the latest chunk. */
    bool may_refuse = predicts && !(share->is_busy && has_run_out);
    if (may_refuse &&
        (duty ? would_hold_up(plan, range_length(chunk), seconds * plan->threads, now_s)
              : is_too_heavy(plan, device, range_length(chunk), seconds, now_s)))
        return (struct yoke_range){0, 0};
    plan_assign(plan, owner, (struct yoke_range){left.begin + range_length(chunk), left.end});
    plan->waiting -= range_length(chunk);
    plan->waiting_load -= load;
    if (!share->chunks++ && !plan->models[device].is_guess)
        share->pace_weight = LATE * (share->left_load + load);
    if (share->is_busy) {
        share->ahead_s = MAX(seconds, 1e-9);
    } else {
        share->started_s = now_s;
        share->free_at_s = now_s + seconds;
    }
    share->last_end = left.begin + range_length(chunk);
    share->last_load = load;
    share->is_busy = device != HOME;
    return chunk;
}

static void add_chunk(struct chunks *chunks, double length, double load, double filled,
                      double busy_s)
{
    double seconds = busy_s * length / load;

    chunks->load += filled;
    chunks->busy_s += busy_s;
    if (!chunks->largest || length < chunks->smallest) {
        chunks->smallest = length;
        chunks->smallest_s = seconds;
    }
    if (length > chunks->largest) {
        chunks->largest = length;
        chunks->largest_s = seconds;
    }
}

/* Neighbours are joined, as long as that leaves enough to show where the load lies. */
static void note_timing(struct plan *plan, struct timing timing)
{
    struct share *share = &plan->shares[timing.device];
    struct timing *last = share->timing ? &plan->timings[share->timing - 1] : NULL;
    if (last && last->range.end == timing.range.begin &&
        (last->seconds + timing.seconds) * FINEST_TIMING < plan->span_s * plan->count) {
        last->range.end = timing.range.end;
        last->seconds += timing.seconds;
        return;
    }
    if (plan->timing_count == MOST_TIMINGS)
        return;
    share->timing = plan->timing_count + 1;
    plan->timings = reserve_or_end(plan->timings, &plan->timing_capacity, plan->timing_count + 1,
                                   sizeof timing);
    plan->timings[plan->timing_count++] = timing;
}

void plan_done(struct plan *plan, int device, struct yoke_range chunk, double busy_s, double now_s)
{
    struct share *share = &plan->shares[device];
    const struct device_model *model = &plan->models[device];
    double length = (double)range_length(chunk), own = MAX(load_of(plan->load, chunk), 1e-9),
           load = own * (1 + model->fill / length);
    bool is_first = !share->done.largest;
    add_chunk(&share->done, length, own, load, busy_s);
    note_timing(plan, (struct timing){chunk, busy_s * own / load, device});
    if (device != HOME) {
        double expected_s = share->free_at_s - share->started_s,
               elapsed_s = MAX(now_s - share->started_s, 1e-9);
        if (is_first)
            share->error = __builtin_fabs(elapsed_s - expected_s) / elapsed_s;
        share->slowing = MAX(share->slowing, elapsed_s / MAX(expected_s, LATE * plan->span_s));
    } else if (!model->is_guess) {
        plan->interruption_s =
            MAX(plan->interruption_s, busy_s - 2 * load * iteration_s(plan, HOME) * plan->threads);
    }

    /* The latest chunks say most about the next. */
    double weight = MIN(share->pace_weight, MAX(3 * load, LATE * share->left_load));
    double before_s = iteration_s(plan, device) - model->moving_s;
    share->pace_s =
        MAX((before_s * weight + busy_s / (device == HOME ? plan->threads : 1)) / (weight + load),
            1e-15);
    share->pace_weight = weight + load;

    share->is_busy = share->ahead_s > 0;
    share->started_s = now_s;
    share->free_at_s =
        now_s + plan_overhead_s(plan, device) + share->last_load * iteration_s(plan, device);
    share->ahead_s = 0;

    double speed = 1 / iteration_s(plan, device);
    plan->speed += speed - share->speed;
    share->speed = speed;
    if (model->is_guess)
        plan->span_s = MAX(plan->span_s, plan->waiting_load / plan->speed);
}

void plan_fail(struct plan *plan, int device, long undone)
{
    struct share *share = &plan->shares[device];
    plan_assign(
        plan, device,
        (struct yoke_range){share->last_end - undone, share->last_end + range_length(share->left)});
    plan->waiting += undone;
    plan->has_failure = true;
    plan->models[device].iteration_s = 0;
    share->is_busy = false;
}

struct yoke_range plan_leftover(struct plan *plan)
{
    for (int d = 0; d < plan->count && plan->waiting; d++) {
        struct yoke_range *left = &plan->shares[d].left;
        if (range_length(*left)) {
            struct yoke_range chunk = order_iterations(&plan->order, *left);
            left->begin += range_length(chunk);
            plan->waiting -= range_length(chunk);
            return chunk;
        }
    }
    return (struct yoke_range){0, 0};
}

void plan_free(struct plan *plan)
{
    free(plan->timings);
}
