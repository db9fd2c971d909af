#include "schedule/lesson.h"

#include "base/common.h"

enum { MOST_AVERAGED = 6 };

/* The line through the largest chunk and the smallest meets zero at minus the fill. An
 * error in the load can put that anywhere, so the estimate only steps towards it, and up only if
 * small chunks were slower than the window allows for. */
static void learn_fill(struct speed *speed, const struct chunks *chunks, double window)
{
    if (chunks->smallest > chunks->largest / 2)
        return;
    double slope_s =
        (chunks->largest_s - chunks->smallest_s) / (chunks->largest - chunks->smallest);
    double fill =
        slope_s > 0 ? MAX(chunks->smallest_s / slope_s - chunks->smallest, 0) : chunks->largest;
    if (fill < speed->fill)
        speed->fill /= 2;
    else if (chunks->smallest_s / chunks->smallest * (1 - window) >
             chunks->largest_s / chunks->largest)
        speed->fill = MIN(MAX(speed->fill * 2, chunks->largest / 256), fill);
}

/* To within a tenth, and exact inverses of each other: a program need not link libm. */
static double doublings_in(double factor)
{
    return (double)((union yoke_value){.f64 = factor}.integer -
                    (union yoke_value){.f64 = 1}.integer) /
           0x1p52;
}

static double doubled(double times)
{
    return (union yoke_value){.integer =
                                  (union yoke_value){.f64 = 1}.integer + (long)(times * 0x1p52)}
        .f64;
}

/* A surprise may be the load's doing, or pass. What two launches in a row agree on is the device's.
 */
static void learn_unit(struct speed *speed, double unit_s, double common)
{
    double expected_s = speed->unit_s * common, before = speed->surprise;
    double surprise = expected_s > 0 ? MIN(MAX(doublings_in(unit_s / expected_s), -100), 100) : 0;
    double agreed = surprise > 0 ? MAX(MIN(surprise, before), 0) : MIN(MAX(surprise, before), 0);
    speed->launches++;
    double step = agreed + (surprise - agreed) / (double)MIN(speed->launches, MOST_AVERAGED);
    speed->unit_s = expected_s > 0 ? expected_s * doubled(step) : unit_s;
    speed->surprise = surprise - step;
}

/* What all devices lost or gained is the launch's doing, and is taken in full. */
void learn_speeds(struct plan *plan, struct speed *const *speeds, double work)
{
    struct timing *end = plan->timings + plan->timing_count;
    double measured = 0, predicted = 0;
    for (int d = 0; d < plan->count; d++) {
        measured += speeds[d]->unit_s > 0 ? plan->shares[d].done.busy_s / speeds[d]->unit_s : 0;
        predicted += speeds[d]->unit_s > 0 ? plan->shares[d].done.load * work : 0;
    }
    for (int d = 0; d < plan->count; d++) {
        if (!plan->shares[d].done.largest)
            continue;
        learn_unit(speeds[d],
                   MAX(plan->shares[d].done.busy_s, 1e-9) / (plan->shares[d].done.load * work),
                   predicted > 0 ? measured / predicted : 1);
    }
    for (struct timing *timing = plan->timings; timing < end; timing++)
        timing->seconds /= speeds[timing->device]->unit_s;
    for (int d = 0; d < plan->count; d++)
        if (plan->shares[d].done.largest)
            learn_fill(speeds[d], &plan->shares[d].done, plan->window);
}

bool plan_errors(const struct plan *plan, double *mean, double *worst)
{
    int count = 0;
    *mean = *worst = 0;
    for (int d = HOME + 1; d < plan->count; d++) {
        if (plan->shares[d].chunks && !plan->models[d].is_guess) {
            *mean += (plan->shares[d].error - *mean) / ++count;
            *worst = MAX(*worst, MAX(plan->shares[d].slowing - 1, MIN(plan->shares[d].error, 1)));
        }
    }
    return count;
}

double window_after(double window, double error)
{
    double wanted = MIN(1 - 0.9 / (1 + 1.5 * error), WIDEST_WINDOW);
    return wanted > window ? wanted : window + (wanted - window) / 8;
}
