/* A plan's first shares. */
#include "base/common.h"
#include "base/status.h"
#include "schedule/plan.h"

#include <stdlib.h>

enum { MOST_STEPS = 40, FIRST_LAUNCHES = 3 };

/* Sorting pays between devices this unequal, and if its extra chunks cost this part of a launch. */
static const double UNEQUAL = 2, SORTING_COST = 0.02, TRUSTED_WINDOW = 0.3;

int plan_participants(const struct plan *plan)
{
    int count = 0;
    for (int d = 0; d < plan->count; d++)
        count += takes_part(plan, d);
    return count;
}

/* Home packs and unpacks the others' data, and that must cost it well under doing the work. */
bool plan_can_pay(const struct plan *plan, int device)
{
    return takes_part(plan, device) &&
           (device == HOME || !takes_part(plan, HOME) ||
            (!plan->blind && plan->models[device].burden_s < plan->models[HOME].iteration_s / 2));
}

double plan_overhead_s(const struct plan *plan, int device)
{
    const struct device_model *model = &plan->models[device];
    return model->chunk_s + model->fill * (model->iteration_s - model->moving_s) +
           (plan->shares[device].chunks ? 0 : model->start_s);
}

void plan_assign(struct plan *plan, int device, struct yoke_range positions)
{
    plan->shares[device].left = positions;
    plan->shares[device].left_load = range_length(positions)
                                         ? order_before(&plan->order, positions.end) -
                                               order_before(&plan->order, positions.begin)
                                         : 0;
}

static long on_grain(const struct plan *plan, struct yoke_range positions, double position)
{
    double grains = (position - (double)positions.begin) / (double)plan->grain + 0.5;
    return position >= (double)positions.end
               ? positions.end
               : positions.begin + MIN((long)MAX(grains, 0) * plan->grain, range_length(positions));
}

long plan_reach(const struct plan *plan, struct yoke_range positions, double load)
{
    return on_grain(
        plan, positions,
        order_reaching(&plan->order, order_before(&plan->order, positions.begin) + load));
}

/* One device, as the cut sees it. */
struct bidder {
    int device;
    double speed, overhead_s;
    double rank; /* the higher comes first, where work is sorted */
};

/* The load that it would finish in a time, if it is worth starting for that. */
static double capacity(const struct bidder *bidder, double span_s)
{
    return span_s < 2 * bidder->overhead_s ? 0 : (span_s - bidder->overhead_s) * bidder->speed;
}

static double total_capacity(const struct bidder *bidders, int count, double span_s)
{
    double total = 0;
    for (int i = 0; i < count; i++)
        total += capacity(&bidders[i], span_s);
    return total;
}

static double span_of(const struct bidder *bidders, int count, double load)
{
    double speed = 0, late = 1e30;
    for (int i = 0; i < count; i++) {
        speed += bidders[i].speed;
        late = MIN(late, 2 * bidders[i].overhead_s + load / bidders[i].speed);
    }
    double early = load / speed;
    for (int i = 0; i < MOST_STEPS && late - early > 1e-6 * late; i++)
        *(total_capacity(bidders, count, (early + late) / 2) < load ? &early : &late) =
            (early + late) / 2;
    return late;
}

static int by_rank(const void *a, const void *b)
{
    const struct bidder *left = a, *right = b;
    return left->rank != right->rank ? (left->rank < right->rank) - (left->rank > right->rank)
                                     : left->device - right->device;
}

/* Returns whether the work is sorted, with the devices that should have its heavy end first. */
static bool sort_if_it_pays(struct plan *plan, struct bidder *bidders, int count)
{
    double slowest = 1e300, fastest = 0, overhead_s = 1e-9;
    bool has_wide = false;
    for (struct bidder *bidder = bidders; bidder < bidders + count; bidder++) {
        if (!capacity(bidder, plan->span_s))
            continue;
        const struct device_model *model = &plan->models[bidder->device];
        slowest = MIN(slowest, bidder->speed);
        fastest = MAX(fastest, bidder->speed);
        overhead_s = MAX(overhead_s, bidder->overhead_s - model->start_s);
        has_wide |= model->is_wide;
        bidder->rank = model->is_wide ? bidder->speed : -1 / bidder->speed;
    }
    if (!plan->may_sort || !plan->load->count || (!has_wide && fastest < UNEQUAL * slowest))
        return false;
    order_sort(&plan->order, plan->load, plan->range, plan->grain,
               (int)MIN(SORTING_COST * plan->span_s / overhead_s, MOST_LEGS));
    if (plan->order.count > 1)
        qsort(bidders, (size_t)count, sizeof *bidders, by_rank);
    return plan->order.count > 1;
}

/* Two devices just change places each time. */
static void shuffle(struct bidder *bidders, int count, uint64_t seed)
{
    for (int i = count - 1; i > 0; i--) {
        uint64_t other = (count == 2 ? seed : next_random(&seed)) % (uint64_t)(i + 1);
        struct bidder kept = bidders[i];
        bidders[i] = bidders[other];
        bidders[other] = kept;
    }
}

static void cut_by_load(struct plan *plan, struct bidder *bidders)
{
    int count = 0;
    for (int d = 0; d < plan->count; d++)
        if (plan_can_pay(plan, d))
            bidders[count++] =
                (struct bidder){d, 1 / plan->models[d].iteration_s, plan_overhead_s(plan, d), 0};
    double load = load_of(plan->load, plan->range);
    plan->span_s = span_of(bidders, count, MAX(load, 1e-9));
    if (!sort_if_it_pays(plan, bidders, count) && plan->shuffle)
        shuffle(bidders, count, plan->shuffle);

    double first = order_before(&plan->order, plan->range.begin), sum = 0;
    double total = total_capacity(bidders, count, plan->span_s);
    long at = plan->range.begin;
    int last = count - 1; /* it takes the rest, whatever the models are worth */
    while (last > 0 && !(capacity(&bidders[last], plan->span_s) > 0))
        last--;
    for (int i = 0; i <= last; i++) {
        const struct bidder *bidder = &bidders[i];
        double own = capacity(bidder, plan->span_s);
        if (own <= 0 && i < last)
            continue;
        sum += own;
        long end = i == last ? plan->range.end
                             : on_grain(plan, plan->range,
                                        order_reaching(&plan->order, first + sum / total * load));
        plan_assign(plan, bidder->device, (struct yoke_range){at, MAX(at, end)});
        at = MAX(at, end);
    }
}

static void cut_evenly(struct plan *plan)
{
    long at = plan->range.begin;
    for (int d = 0, waiting = plan_participants(plan); d < plan->count; d++) {
        if (!takes_part(plan, d))
            continue;
        struct yoke_range rest = {at, plan->range.end};
        at = on_grain(plan, rest, (double)at + (double)range_length(rest) / waiting);
        at = --waiting ? at : rest.end;
        plan_assign(plan, d, (struct yoke_range){rest.begin, at});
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
         waiting = plan_participants(plan);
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
        plan_assign(plan, d, (struct yoke_range){at, at + MIN(length, left)});
        at = plan->shares[d].left.end;
    }
}

/* History tells a slow device from heavy work only if devices change places. Once it is trusted, a
 * GPU is worth sorting for even so. Sorted work is in more pieces, each of which may need the
 * common data again. */
void plan_choose_order(struct plan *plan, bool is_by_history, unsigned long launch)
{
    bool has_wide = false;
    double start_s = 0, speed = 0;
    for (int d = HOME; d < plan->count; d++) {
        has_wide |= takes_part(plan, d) && plan->models[d].is_wide;
        start_s = MAX(start_s, plan->models[d].start_s);
        speed += takes_part(plan, d) ? 1 / plan->models[d].iteration_s : 0;
    }
    if (is_by_history && launch < FIRST_LAUNCHES)
        plan->window = WIDEST_WINDOW;
    plan->shuffle = is_by_history ? launch + 1 : 0;
    plan->may_sort =
        plan->random || (((has_wide && plan->window < TRUSTED_WINDOW) || !is_by_history) &&
                         start_s * speed < SORTING_COST * (double)range_length(plan->range));
}

int plan_start(struct plan *plan, double now_s)
{
    memset(plan->shares, 0, (size_t)plan->count * sizeof *plan->shares);
    order_keep(&plan->order, plan->load, plan->range);
    plan->waiting = range_length(plan->range);
    plan->waiting_load = load_of(plan->load, plan->range);
    plan->speed = 0;
    plan->timing_count = 0;
    plan->span_s = plan->settled_until_s = plan->interruption_s = 0;
    plan->fastest_s = 1e30;
    for (int d = 0; d < plan->count; d++) {
        if (plan_can_pay(plan, d)) {
            plan->fastest_s = MIN(plan->fastest_s, plan->models[d].iteration_s);
            plan->speed += plan->shares[d].speed = 1 / plan->models[d].iteration_s;
        }
    }

    if (has_common_queue(plan) || !plan_participants(plan)) {
        plan_assign(plan, HOME, plan->range);
        return plan_participants(plan) - takes_part(plan, HOME);
    }
    if (plan->random) {
        if (plan->may_sort)
            order_sort(&plan->order, plan->load, plan->range, 1, 4);
        cut_at_random(plan);
    } else if (plan->kind == SCHEDULE_STATIC) {
        cut_evenly(plan);
    } else {
        struct bidder *bidders = grow_or_end(NULL, (size_t)plan->count, sizeof *bidders);
        cut_by_load(plan, bidders);
        free(bidders);
    }
    plan->deadline_s = now_s + plan->span_s;
    int others = 0;
    for (int d = HOME + 1; d < plan->count; d++)
        others += range_length(plan->shares[d].left) > 0;
    return others;
}
