#include "remote/share/fair.h"

#include "base/common.h"

/* A tenant that comes back may make up for this much GPU time and no more. So a hiccup costs it
 * nothing, and a long absence does not let it shut the others out. */
static const double CREDIT_S = 0.05;

/* Pauses between a tenant's kernels are free up to this part of its turn. It pays for the rest,
 * or a tenant with tiny kernels and long pauses could hold the GPU for nothing. */
static const double FREE_PART = 0.25;

void fair_claim(struct fair_queue *queue, struct claim *claim)
{
    struct flow *flow = claim->flow;
    if (claim->is_made)
        return;
    if (!flow->claims++)
        flow->virtual_s =
            MAX(flow->virtual_s, queue->virtual_s[flow->priority] - CREDIT_S / flow->weight);
    struct claim **end = &queue->waiting;
    while (*end)
        end = &(*end)->next;
    *end = claim;
    claim->next = NULL;
    claim->is_made = true;
}

static void unlink_claim(struct fair_queue *queue, const struct claim *claim)
{
    for (struct claim **link = &queue->waiting; *link; link = &(*link)->next) {
        if (*link == claim) {
            *link = claim->next;
            return;
        }
    }
}

void fair_withdraw(struct fair_queue *queue, struct claim *claim)
{
    if (!claim->is_made)
        return;
    if (queue->holder == claim)
        queue->holder = NULL;
    unlink_claim(queue, claim);
    claim->is_made = false;
    claim->flow->claims--;
}

static bool goes_before(const struct flow *a, const struct flow *b)
{
    return a->priority != b->priority ? a->priority > b->priority : a->virtual_s < b->virtual_s;
}

/* Of one tenant's clients, it is the one that has waited longest. */
static struct claim *first_in_line(const struct fair_queue *queue)
{
    struct claim *best = queue->waiting;
    for (struct claim *claim = best; claim; claim = claim->next)
        if (goes_before(claim->flow, best->flow))
            best = claim;
    return best;
}

static void start_slice(struct fair_queue *queue)
{
    const struct flow *flow = queue->holder->flow;
    queue->virtual_s[flow->priority] = MAX(queue->virtual_s[flow->priority], flow->virtual_s);
}

struct claim *fair_grant(struct fair_queue *queue)
{
    if (queue->holder || !(queue->holder = first_in_line(queue)))
        return NULL;
    unlink_claim(queue, queue->holder);
    start_slice(queue);
    return queue->holder;
}

bool fair_charge(struct fair_queue *queue, struct usage usage)
{
    struct flow *flow = queue->holder->flow;
    const struct claim *rival = first_in_line(queue);
    flow->virtual_s += MAX(usage.busy_s, (1 - FREE_PART) * usage.held_s) / flow->weight;
    if (rival && !goes_before(flow, rival->flow))
        return false;
    start_slice(queue);
    return true;
}

void fair_set_terms(struct fair_queue *queue, struct flow *flow, double weight,
                    enum priority priority)
{
    if (priority != flow->priority)
        flow->virtual_s = queue->virtual_s[priority];
    flow->weight = weight;
    flow->priority = priority;
}
