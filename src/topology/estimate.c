/* Estimates what was not measured: from a channel's label, or else from its other values. */
#include "topology/machine.h"

/* For a bonded route, one lane. PCIe is taken as 16 lanes of generation 3. */
static const double TYPICAL[ROUTE_COUNT][METRIC_COUNT] = {
    [ROUTE_NVLINK] = {25, 2, 2}, [ROUTE_XGMI] = {XGMI_LANE_RATE, 2, 1},
    [ROUTE_PIX] = {13, 2.5, 3},  [ROUTE_PXB] = {12.5, 3, 3.5},
    [ROUTE_PHB] = {12, 3.5, 4},  [ROUTE_NODE] = {11, 4, 4.5},
    [ROUTE_SYS] = {10, 6, 5},
};

/* The channel whose distance is 1: two NVLinks. */
static const double UNIT[METRIC_COUNT] = {50, 2, 1};

/* A pair that a tool could not measure has no direct way, so it is slower than any that it could.
 */
static const double UNMEASURED_PENALTY = 2;

static double from_label(struct link link, enum metric metric)
{
    const double *typical = TYPICAL[link.route];
    if (link.route > ROUTE_XGMI || metric == METRIC_LATENCY)
        return typical[metric];
    double rate = link.rated > 0 ? link.rated : typical[METRIC_BANDWIDTH] * MAX(link.lanes, 1);
    return metric == METRIC_BANDWIDTH ? rate : UNIT[METRIC_BANDWIDTH] / rate;
}

/* The best value given for any channel, or 0. */
static double best_given(const struct machine *machine, enum metric metric)
{
    double best = 0;
    for (int pair = 0; pair < machine->gpus * machine->gpus; pair++) {
        const struct channel *channel =
            &machine->channels[pair / machine->gpus][pair % machine->gpus];
        double value = channel->values[metric];
        if (channel->certainty[metric] == VALUE_GIVEN && value > 0 &&
            (!best || (metric == METRIC_BANDWIDTH) == (value > best)))
            best = value;
    }
    return best;
}

/* How many times worse than the best channel it is, or 0 if nothing is given of it. */
static double slowness(const struct channel *channel, const double *best)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        double value = channel->values[metric];
        if (channel->certainty[metric] == VALUE_GIVEN && best[metric] > 0)
            return MAX(metric == METRIC_BANDWIDTH ? best[metric] / value : value / best[metric], 1);
    }
    return 0;
}

static void estimate_channel(struct channel *channel, const double *best, double worst)
{
    double own = slowness(channel, best), times = own > 0 ? own : UNMEASURED_PENALTY * worst;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        double base = best[metric] > 0 ? best[metric] : UNIT[metric];
        if (channel->certainty[metric] != VALUE_UNKNOWN)
            continue;
        if (channel->link.route)
            channel->values[metric] = from_label(channel->link, metric);
        else if (times > 0)
            channel->values[metric] = metric == METRIC_BANDWIDTH ? base / times : base * times;
        else
            channel->values[metric] = TYPICAL[ROUTE_SYS][metric];
        channel->certainty[metric] = VALUE_ESTIMATED;
    }
}

void machine_estimate(struct machine *machine)
{
    double best[METRIC_COUNT], worst = 0;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        best[metric] = best_given(machine, metric);
    for (int from = 0; from < machine->gpus; from++)
        for (int to = 0; to < machine->gpus; to++)
            worst = MAX(worst, slowness(&machine->channels[from][to], best));
    for (int from = 0; from < machine->gpus; from++)
        for (int to = 0; to < machine->gpus; to++)
            if (from != to)
                estimate_channel(&machine->channels[from][to], best, worst);
}
