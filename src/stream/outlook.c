/* Whether a rank should take a task: a weak one must not make the others wait at the end. */
#include "stream/mapping.h"

/* A rank this much slower than the strongest is weak. */
static const double WEAK = 1.25;

/* Tasks may always wait on a rank for this long, which covers their way there. */
static const double LEAD_S = 4 * TASK_S;

double mapping_lanes(const struct mapping *mapping, int node, int rank)
{
    const struct yoke_needs *needs = &mapping->graph->nodes[node].stage.needs;
    const struct means *means = &mapping->means[rank];
    long lanes = means->slots / needs->cores;
    if (needs->gpu)
        lanes = MIN(lanes, means->gpus);
    if (needs->memory)
        lanes = (long)MIN((uint64_t)lanes, means->memory_share / needs->memory);
    return (double)MAX(lanes, 1);
}

struct outlook outlook_of(const struct mapping *mapping, int node, int rank, bool is_free)
{
    struct outlook outlook = {.is_free = is_free};
    double cost = mapping->accounts[node].queued_cost, speed = 0;
    for (int other = 0; other < mapping->rank_count; other++) {
        const struct usage *usage = usage_of(mapping, node, other);
        double unit_s = mapping_unit_s(mapping, node, other);
        if ((!usage->is_mapped && other != rank) || !unit_s)
            continue;
        double lanes = mapping_lanes(mapping, node, other),
               wait_s = usage->held_cost * unit_s / lanes;
        cost += usage->held_cost;
        speed += lanes / unit_s;
        if (other == rank) {
            outlook.unit_s = unit_s;
            outlook.wait_s = is_free ? 0 : wait_s;
        } else if (!outlook.rival_unit_s || unit_s < outlook.rival_unit_s) {
            outlook.rival_unit_s = unit_s;
            outlook.rival_wait_s = wait_s;
        }
    }
    outlook.horizon_s = speed ? cost / speed : 0;
    outlook.is_strong = !outlook.rival_unit_s || outlook.unit_s <= WEAK * outlook.rival_unit_s;
    outlook.is_untried = mapping->rank_count > 1 && !usage_of(mapping, node, rank)->gauge.seconds;
    return outlook;
}

/* A rank first shows its speed on something light. */
enum fit outlook_fit(const struct outlook *outlook, double cost, bool more_will_come)
{
    if (outlook->is_untried)
        return outlook->is_free ? FIT_IF_LIGHTEST : FIT_NOT;
    double finish_s = outlook->wait_s + cost * outlook->unit_s;
    if ((outlook->is_free && outlook->is_strong) || finish_s <= MAX(outlook->horizon_s / 2, LEAD_S))
        return FIT_WELL;
    double elsewhere_s = outlook->rival_wait_s + cost * outlook->rival_unit_s;
    return outlook->is_free && (more_will_come || finish_s <= MAX(outlook->horizon_s, elsewhere_s))
               ? FIT_IF_LIGHTEST
               : FIT_NOT;
}
