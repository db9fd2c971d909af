/* Chooses a rank's next task: the oldest, or for a stage that states its cost the heaviest. */
#include "stream/flow.h"

/* Tasks that a rank may hold for each that it can run, so that it never waits for the next. */
enum { DEPTH = 4 };

/* A light item that has been passed over for this many lookaheads goes first. */
enum { OVERDUE = 4 };

struct search {
    struct flow *flow;
    int rank;
    uint64_t known;  /* nodes whose outlook has been worked out */
    uint64_t closed; /* those of which it should take nothing */
    struct outlook outlooks[MAX_NODES];
};

static bool is_dropped(const struct task *task)
{
    const struct batch *batch = task->step->batch;
    return batch->first_item + task->first >= batch->segment->cut;
}

/* An item that may have killed a rank must not get the chance to kill rank 0. */
static bool may_try_suspect(const struct flow *flow, const struct task *task, int rank)
{
    const struct mapping *mapping = flow->mapping;
    const struct yoke_needs *needs = &flow->graph->nodes[task->node].stage.needs;
    for (int other = 1; !rank && other < mapping->rank_count; other++)
        if (means_meet(&mapping->means[other], needs))
            return false;
    return means_meet(&mapping->means[rank], needs);
}

/* Past the budget only the oldest batches may grow, since only they can make room. */
static bool is_affordable(const struct flow *flow, const struct batch *batch)
{
    if (batch->segment->bytes < flow->budget)
        return true;
    const struct batch *old = batch->segment->batches;
    for (int i = 0; old != batch && i < flow->slots + 1; i++)
        old = old->next;
    return old == batch;
}

static const struct outlook *outlook_for(struct search *search, int node)
{
    const struct flow *flow = search->flow;
    if (!(search->known & BIT(node))) {
        const struct load *load = &flow->sites[search->rank].load;
        const struct means *means = &flow->mapping->means[search->rank];
        const struct yoke_needs *needs = &flow->graph->nodes[node].stage.needs;
        search->known |= BIT(node);
        search->outlooks[node] =
            outlook_of(flow->mapping, node, search->rank, load_has_room(load, means, needs, 1));
        if (!usage_of(flow->mapping, node, search->rank)->is_mapped ||
            !load_has_room(load, means, needs, search->rank ? DEPTH : 1))
            search->closed |= BIT(node);
    }
    return search->closed & BIT(node) ? NULL : &search->outlooks[node];
}

static double weight_of(const struct flow *flow, const struct task *task)
{
    double unit_s = mapping_unit_s(flow->mapping, task->node, NONE);
    return task->cost * (unit_s ? unit_s : 1);
}

static bool is_overdue(const struct flow *flow, const struct batch *batch)
{
    return !flow->window && batch->segment->batch_count > OVERDUE * flow->lookahead &&
           batch == batch->segment->batches;
}

/* Tasks with no stated cost go first, so that those with one pile up to be chosen from. */
struct task **pick_task(struct flow *flow, int rank)
{
    const struct site *site = &flow->sites[rank];
    if (site->has_suspect)
        return NULL;
    struct search search;
    search.flow = flow;
    search.rank = rank;
    search.known = search.closed = 0;
    struct task **heaviest = NULL, **lightest = NULL;
    double most = 0, least = 0, awaited = 0;
    for (struct task **link = &flow->ready, *task; (task = *link); link = &task->next) {
        const struct batch *batch = task->step->batch;
        bool is_bound = task->bound_rank != NONE && !flow->mapping->means[task->bound_rank].lost;
        if (is_dropped(task) || (is_bound && task->kills)) {
            if (!rank)
                return link;
            continue;
        }
        if (task->kills) { /* alone on its rank, so that a second death is its own doing */
            if (may_try_suspect(flow, task, rank))
                return rank && site->load.tasks ? NULL : link;
            continue;
        }
        const struct outlook *outlook = outlook_for(&search, task->node);
        if (!outlook || (is_bound && task->bound_rank != rank) || !is_affordable(flow, batch))
            continue;
        enum fit fit =
            is_bound ? FIT_WELL : outlook_fit(outlook, task->cost, !batch->segment->has_ended);
        if (fit && (!task->step->costs || is_overdue(flow, batch)))
            return link;
        double weight = weight_of(flow, task);
        if (fit == FIT_WELL && weight > most) {
            heaviest = link;
            most = weight;
        } else if (fit == FIT_IF_LIGHTEST && (!lightest || weight < least)) {
            lightest = link;
            least = weight;
        } else if (!fit && outlook->is_strong) {
            awaited = MAX(awaited, weight); /* it is for this rank, once that is free */
        }
    }
    return heaviest && most >= awaited ? heaviest : lightest;
}
