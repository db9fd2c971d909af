#include "schedule/plan.h"

#include "base/common.h"

enum { DYNAMIC_CHUNKS_PER_DEVICE = 32, BISECTIONS = 48, CHUNK_GROWTH = 4 };

/* Shorter chunks would spend a noticeable part of their time on the plan's lock. */
static const double SHORTEST_HOME_CHUNK_S = 5e-6;

static bool takes_part(const struct plan *plan, int device)
{
    return plan->models[device].iteration_s > 0;
}

static int participants(const struct plan *plan)
{
    int count = 0;
    for (int d = 0; d < plan->count; d++)
        count += takes_part(plan, d);
    return count;
}

/* Home packs and unpacks the others' data, and that must cost it well under doing the work. */
static bool can_pay(const struct plan *plan, int device)
{
    const struct device_model *model = &plan->models[device];
    return takes_part(plan, device) &&
           (device == HOME || !takes_part(plan, HOME) ||
            (!plan->blind && model->burden_s < plan->models[HOME].iteration_s / 2));
}

static double overhead_s(const struct plan *plan, int device)
{
    return plan->models[device].chunk_s +
           (plan->shares[device].chunks ? 0 : plan->models[device].start_s);
}

/* The iterations that a device would finish by a deadline, if it is worth starting for them. */
static double capacity(const struct plan *plan, int device, double deadline_s)
{
    if (plan->kind == SCHEDULE_STATIC)
        return takes_part(plan, device);
    if (!can_pay(plan, device) || deadline_s < 2 * overhead_s(plan, device))
        return 0;
    return (deadline_s - overhead_s(plan, device)) / plan->models[device].iteration_s;
}

static double total_capacity(const struct plan *plan, double deadline_s)
{
    double total = 0;
    for (int d = 0; d < plan->count; d++)
        total += capacity(plan, d, deadline_s);
    return total;
}

static double finish_time_s(const struct plan *plan)
{
    double count = (double)range_length(plan->range), early = 0, late = 1e30;
    for (int d = 0; d < plan->count; d++)
        if (can_pay(plan, d))
            late = MIN(late, 2 * overhead_s(plan, d) + count * plan->models[d].iteration_s);
    for (int i = 0; i < BISECTIONS; i++)
        *(total_capacity(plan, (early + late) / 2) < count ? &early : &late) = (early + late) / 2;
    return late;
}

static long on_grain(const struct plan *plan, double iterations)
{
    return (long)(MIN(iterations, 4e18) / (double)plan->grain + 0.5) * plan->grain;
}

static void cut_in_proportion(struct plan *plan)
{
    double deadline_s = finish_time_s(plan), total = total_capacity(plan, deadline_s), sum = 0;
    long at = plan->range.begin, length = range_length(plan->range);
    for (int d = 0; d < plan->count; d++) {
        sum += capacity(plan, d, deadline_s);
        long end = sum >= total ? length : on_grain(plan, sum / total * (double)length);
        plan->shares[d].left = (struct yoke_range){at, plan->range.begin + MIN(end, length)};
        at = plan->shares[d].left.end;
    }
}

static long random_below(const struct plan *plan, long bound)
{
    return (long)(next_random(plan->random) % (uint64_t)bound);
}

/* Each device gets at least a quarter of an even share, so that it has some to pass on. */
static void cut_at_random(struct plan *plan)
{
    long at = plan->range.begin, first = random_below(plan, plan->count),
         waiting = participants(plan);
    long least = MAX(range_length(plan->range) / (4 * MAX(waiting, 1)), 1);
    for (int i = 0; i < plan->count; i++) {
        int d = (int)((first + i) % plan->count);
        long left = plan->range.end - at, spare = left - least * waiting;
        if (!takes_part(plan, d))
            continue;
        long length =
            --waiting <= 0
                ? left
                : least + (spare > 0 ? random_below(plan, 2 * spare / (waiting + 1) + 1) : 0);
        plan->shares[d].left = (struct yoke_range){at, at + MIN(length, left)};
        at = plan->shares[d].left.end;
    }
}

static bool has_common_queue(const struct plan *plan)
{
    return !plan->random && (plan->kind == SCHEDULE_DYNAMIC || plan->kind == SCHEDULE_GUIDED);
}

int plan_start(struct plan *plan)
{
    memset(plan->shares, 0, (size_t)plan->count * sizeof *plan->shares);
    if (has_common_queue(plan)) {
        plan->shares[HOME].left = plan->range;
        return participants(plan) - takes_part(plan, HOME);
    }
    (plan->random ? cut_at_random : cut_in_proportion)(plan);
    int others = 0;
    for (int d = HOME + 1; d < plan->count; d++)
        others += range_length(plan->shares[d].left) > 0;
    return others;
}

/* Takes the far end of the share that would finish last: as much as lets both finish together. */
static void steal(struct plan *plan, int thief, double now_s)
{
    int victim = -1;
    double latest_s = 0;
    for (int d = 0; d < plan->count; d++) {
        const struct share *share = &plan->shares[d];
        double finish_s = MAX(now_s, share->free_at_s) + overhead_s(plan, d) +
                          (double)range_length(share->left) * plan->models[d].iteration_s;
        if (range_length(share->left) && finish_s > latest_s) {
            latest_s = finish_s;
            victim = d;
        }
    }
    if (victim < 0 || latest_s - now_s < 2 * overhead_s(plan, thief))
        return;
    struct yoke_range *left = &plan->shares[victim].left;
    double count = (latest_s - now_s - overhead_s(plan, thief)) /
                   (plan->models[thief].iteration_s + plan->models[victim].iteration_s);
    long kept = count >= (double)range_length(*left)
                    ? 0
                    : on_grain(plan, (double)range_length(*left) - count);
    long cut = MIN(left->begin + kept, left->end);
    plan->shares[thief].left = (struct yoke_range){cut, left->end};
    left->end = cut;
}

/* Chunks start short and grow, since a wrong guess would keep thread 0 from polling for long. */
static double home_chunk(const struct plan *plan, double left)
{
    const struct share *share = &plan->shares[HOME];
    double thread_s = plan->models[HOME].iteration_s * plan->threads;
    double chunk = MIN(MAX(left / (2 * plan->threads), SHORTEST_HOME_CHUNK_S / thread_s),
                       plan->poll_s / MAX(thread_s, share->recent_s));
    if (plan->blind)
        return MIN(chunk, (double)share->last_chunk * 2);
    return share->chunks ? MIN(chunk, (double)share->last_chunk * CHUNK_GROWTH) : chunk;
}

static double chunk_size(const struct plan *plan, int device, long left)
{
    const struct device_model *model = &plan->models[device];
    int takers = device == HOME ? plan->threads : 1;
    if (plan->kind == SCHEDULE_DYNAMIC)
        return (double)range_length(plan->range) /
               (DYNAMIC_CHUNKS_PER_DEVICE * participants(plan) * takers);
    if (plan->kind == SCHEDULE_GUIDED)
        return (double)left / (2 * participants(plan) * takers);
    if (device == HOME)
        return home_chunk(plan, (double)left);
    if (plan->kind == SCHEDULE_STATIC || participants(plan) == 1)
        return (double)(left + plan->grain);
    double fraction = 1 - (plan->shares[device].chunks ? MAX(plan->window, 0.5) : plan->window);
    /* Where iterations have turned out cheap, the wait for the next chunk must still be repaid. */
    const struct share *share = &plan->shares[device];
    double least = 4 * model->chunk_s / model->iteration_s;
    if (share->recent_s > 0)
        least = MAX(least, MIN(4 * model->chunk_s / share->recent_s,
                               (double)share->last_chunk * CHUNK_GROWTH));
    return MAX((double)left * fraction, least);
}

struct yoke_range plan_take(struct plan *plan, int device, double now_s)
{
    struct share *share = &plan->shares[device];
    struct yoke_range *left = has_common_queue(plan) ? &plan->shares[HOME].left : &share->left;
    if (!takes_part(plan, device))
        return (struct yoke_range){0, 0};
    if (!range_length(*left) && !plan->random && plan->kind == SCHEDULE_LPS &&
        can_pay(plan, device))
        steal(plan, device, now_s);
    long length = range_length(*left);
    if (!length)
        return *left;

    long size = plan->random ? 1 + random_below(plan, 2 * length)
                             : on_grain(plan, chunk_size(plan, device, length));
    size = MAX(size, plan->random ? 1 : plan->grain);
    struct yoke_range chunk = {left->begin, left->begin + MIN(size, length)};
    left->begin = chunk.end;
    share->free_at_s = now_s + overhead_s(plan, device) +
                       (double)range_length(chunk) * plan->models[device].iteration_s;
    share->last_chunk = range_length(chunk);
    share->chunks++;
    return chunk;
}

struct yoke_range plan_retire(struct plan *plan, int device)
{
    struct yoke_range left = plan->shares[device].left;
    plan->shares[device].left.end = left.begin;
    plan->models[device].iteration_s = 0;
    return left;
}

bool plan_adopt(struct plan *plan, int device, struct yoke_range range)
{
    if (!takes_part(plan, device) ||
        (!plan->random && plan->kind == SCHEDULE_LPS && !can_pay(plan, device)))
        return false;
    plan->shares[has_common_queue(plan) ? HOME : device].left = range;
    return true;
}

double window_after(double error)
{
    return MIN(0.1 + 2 * error, 0.75);
}
