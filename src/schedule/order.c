#include "schedule/order.h"

#include "base/common.h"

enum { PROBES = 16 };

/* Neighbours whose merits are within this factor are not worth parting. */
static const double ALIKE = 2;

void order_keep(struct order *order, const struct load *load, struct yoke_range range)
{
    order->load = load;
    order->legs[0] = (struct leg){range, range.begin, 0};
    order->count = 1;
}

/* The load of an iteration, less the time that lanes would wait for their heaviest neighbour. */
static double merit_of(const struct load *load, struct yoke_range range)
{
    long length = range_length(range), step = MAX(length / PROBES, 1);
    double density = load_of(load, range) / (double)length, most = 0, sum = 0;
    int probes = 0;
    for (long at = range.begin; at < range.end; at += step, probes++) {
        double one = load_of(load, (struct yoke_range){at, at + 1});
        most = MAX(most, one);
        sum += one;
    }
    return most > 0 ? density * sum / (most * probes) : density;
}

void order_sort(struct order *order, const struct load *load, struct yoke_range range, long grain,
                int most_legs)
{
    double merits[MOST_LEGS], first = 0;
    long step = (range_length(range) / MOST_LEGS / grain + 1) * grain;
    order->load = load;
    order->count = 0;
    for (long at = range.begin; at < range.end; at += MIN(step, range.end - at)) {
        struct yoke_range part = {at, at + MIN(step, range.end - at)};
        double merit = merit_of(load, part);
        if (order->count && merit < first * ALIKE && first < merit * ALIKE) {
            order->legs[order->count - 1].iterations.end = part.end;
            merits[order->count - 1] = MAX(merits[order->count - 1], merit);
        } else {
            merits[order->count] = first = merit;
            order->legs[order->count++].iterations = part;
        }
    }
    if (order->count < 2 || order->count > most_legs) {
        order_keep(order, load, range);
        return;
    }
    long position = range.begin;
    double sum = load_before(load, (double)position);
    for (int i = 0; i < order->count; i++) {
        int best = i;
        for (int j = i + 1; j < order->count; j++)
            best = merits[j] > merits[best] ? j : best;
        struct yoke_range next = order->legs[best].iterations;
        order->legs[best] = order->legs[i];
        merits[best] = merits[i];
        order->legs[i] = (struct leg){next, position, sum - load_before(load, (double)next.begin)};
        position += range_length(next);
        sum += load_of(load, next);
    }
}

static const struct leg *leg_at(const struct order *order, long position)
{
    const struct leg *leg = order->legs;
    while (leg + 1 < order->legs + order->count && leg[1].position <= position)
        leg++;
    return leg;
}

double order_before(const struct order *order, long position)
{
    const struct leg *leg = leg_at(order, position);
    return leg->shift +
           load_before(order->load, (double)(leg->iterations.begin + (position - leg->position)));
}

double order_reaching(const struct order *order, double sum)
{
    const struct leg *leg = order->legs;
    while (leg + 1 < order->legs + order->count &&
           leg[1].shift + load_before(order->load, (double)leg[1].iterations.begin) <= sum)
        leg++;
    double inside = load_reaching(order->load, sum - leg->shift) - (double)leg->iterations.begin;
    return (double)leg->position + MIN(MAX(inside, 0), (double)range_length(leg->iterations));
}

struct yoke_range order_iterations(const struct order *order, struct yoke_range positions)
{
    const struct leg *leg = leg_at(order, positions.begin);
    long begin = leg->iterations.begin + (positions.begin - leg->position);
    return (struct yoke_range){begin,
                               begin + MIN(range_length(positions), leg->iterations.end - begin)};
}
