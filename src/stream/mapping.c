#include "stream/mapping.h"

#include <stdlib.h>

/* Rank 0's own time to pack an item and unpack its result, and to pass bytes between threads. */
static const double ITEM_S = 2e-7, THREAD_BYTE_S = 1e-10;

/* Stages that stay apart balance better. That is taken to be worth this much of their time. */
static const double BALANCE_GAIN = 0.05;

/* A decision stands until the figures are this far on its other side. */
static const double MARGIN = 1.5;

enum { LESSONS_PER_REVISION = 16 };

struct mapping *mapping_new(struct graph *graph, struct means *means, int rank_count)
{
    struct mapping *mapping = zeroed(1, sizeof *mapping);
    mapping->graph = graph;
    mapping->means = means;
    mapping->rank_count = rank_count;
    mapping->usage = zeroed((size_t)graph->node_count * (size_t)rank_count, sizeof(struct usage));
    for (int node = 0; node < graph->node_count; node++)
        mapping->accounts[node].fused_with = NONE;
    return mapping;
}

void mapping_free(struct mapping *mapping)
{
    graph_free(mapping->graph);
    free(mapping->means);
    free(mapping->usage);
    free(mapping);
}

static bool is_met(const struct mapping *mapping, struct yoke_needs needs)
{
    for (int rank = 0; rank < mapping->rank_count; rank++)
        if (means_meet(&mapping->means[rank], &needs))
            return true;
    return false;
}

bool mapping_check(const struct mapping *mapping, struct yoke_status *status)
{
    const struct graph *graph = mapping->graph;
    struct means most = {0};
    for (const struct means *at = mapping->means; at < mapping->means + mapping->rank_count; at++) {
        most.cores = MAX(most.cores, at->lost ? 0 : at->cores);
        most.memory = MAX(most.memory, at->lost ? 0 : at->memory);
    }
    for (const struct node *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
        struct yoke_needs needs = node->stage.needs;
        struct yoke_status lack = {"a rank that meets all its needs at once, but there is none"};
        if (is_met(mapping, needs))
            continue;
        if (!is_met(mapping, (struct yoke_needs){.gpu = needs.gpu}))
            status_fail(&lack, "a gpu, but no rank has one; 'yoke devices' may tell why");
        else if (needs.cores > most.cores)
            status_fail(&lack, "%d cores, but no rank has more than %d", needs.cores, most.cores);
        else if (needs.memory > most.memory)
            status_fail(&lack, "%lu MiB of memory, but no rank has more than %lu MiB",
                        needs.memory >> 20, (unsigned long)(most.memory >> 20));
        return status_fail(status, "stage '%.99s' needs %.200s", node->stage.name, lack.message);
    }
    return true;
}

static void blend(double *mean, double sample)
{
    *mean = *mean ? *mean + (sample - *mean) / 4 : sample;
}

static void gauge_add(struct gauge *gauge, double seconds, double cost, int items)
{
    blend(&gauge->seconds, MAX(seconds, 1e-9) / items);
    blend(&gauge->cost, cost / items);
}

void mapping_note_bytes(struct mapping *mapping, int column, double bytes)
{
    blend(&mapping->column_bytes[column], bytes);
}

bool mapping_learn(struct mapping *mapping, int rank, const struct work *work, double cost)
{
    const struct graph *graph = mapping->graph;
    bool surprises = false;
    double whole_s = 0;
    EACH_BIT (node, work->nodes) {
        struct gauge *alone = &mapping->accounts[node].alone;
        struct usage *usage = usage_of(mapping, (int)node, rank);
        double item_s = work->seconds[node] / work->done;
        surprises |= item_s > 2 * alone->seconds || 2 * item_s < alone->seconds;
        gauge_add(alone, work->seconds[node], cost, work->done);
        whole_s += work->seconds[node];
        usage->items += work->done;
        usage->busy_s += work->seconds[node];
        usage->cost += cost;
    }
    int head = first_of(work->nodes);
    gauge_add(&mapping->accounts[head].whole, whole_s, cost, work->done);
    gauge_add(&usage_of(mapping, head, rank)->gauge, whole_s, cost, work->done);
    for (int c = 0; c < graph->column_count; c++)
        if (work->bytes[c])
            mapping_note_bytes(mapping, c, work->bytes[c] / work->done);
    return surprises || ++mapping->lessons % LESSONS_PER_REVISION == 0;
}

double mapping_unit_s(const struct mapping *mapping, int node, int rank)
{
    const struct gauge *gauge = rank == NONE ? NULL : &usage_of(mapping, node, rank)->gauge;
    if (!gauge || !gauge->seconds)
        gauge = &mapping->accounts[node].whole;
    return gauge->seconds ? gauge->seconds / gauge->cost : 0;
}

long mapping_items(const struct mapping *mapping, int node)
{
    long items = 0;
    for (int rank = 0; rank < mapping->rank_count; rank++)
        items += usage_of(mapping, node, rank)->items;
    return items;
}

/* Of one item, from any of `writers` to any of `readers`. */
static double bytes_between(const struct mapping *mapping, uint64_t writers, uint64_t readers)
{
    double bytes = 0;
    for (int c = 0; c < mapping->graph->column_count; c++) {
        const struct edge *edge = &mapping->graph->columns[c];
        bytes += (BIT(edge->writer) & writers) && (edge->readers & readers)
                     ? mapping->column_bytes[c]
                     : 0;
    }
    return bytes;
}

static double fastest_link_s(const struct mapping *mapping)
{
    double byte_s = 0;
    for (const struct means *at = mapping->means + 1; at < mapping->means + mapping->rank_count;
         at++)
        byte_s = at->slots && !at->lost && (!byte_s || at->byte_s < byte_s) ? at->byte_s : byte_s;
    return byte_s ? byte_s : THREAD_BYTE_S;
}

static bool exceeds(double a, double b, bool did)
{
    return did ? a * MARGIN > b : a > b * MARGIN;
}

/* Whether a node should run in the same task as the last node that it waits for. */
static bool should_chain(const struct mapping *mapping, int number, int before)
{
    const struct node *node = &mapping->graph->nodes[number],
                      *other = &mapping->graph->nodes[before];
    const struct yoke_needs *own = &node->stage.needs, *given = &other->stage.needs;
    const struct account *account = &mapping->accounts[number];
    if (mapping->spreads || mapping->unchained || !account->alone.seconds ||
        !is_replicated(other) || node->stage.fatal || other->stage.fatal || own->gpu > given->gpu ||
        own->cores > given->cores || own->memory > given->memory)
        return false;
    double byte_s = fastest_link_s(mapping), item_s = account->alone.seconds;
    double taken = bytes_between(mapping, BIT(before), BIT(number));
    double given_out = bytes_between(mapping, BIT(number), ~(uint64_t)0);
    bool is_chained = account->is_chained;
    if (exceeds((given_out - taken) * byte_s, item_s, !is_chained))
        return false; /* it swells its input, which is better done on rank 0 */
    bool holds_more = own->gpu < given->gpu || own->cores < given->cores;
    return exceeds(ITEM_S + 2 * taken * byte_s, item_s * (holds_more ? 1 : BALANCE_GAIN),
                   is_chained);
}

/* Maps a chain to each rank for which it computes longer than its data travels. Returns whether
 * that leaves out every rank but 0. */
static bool place_chain(struct mapping *mapping, int head, uint64_t chain)
{
    const struct yoke_needs *needs = &mapping->graph->nodes[head].stage.needs;
    double bytes = bytes_between(mapping, ~chain, chain) + bytes_between(mapping, chain, ~chain);
    double item_s = 0;
    EACH_BIT (node, chain)
        item_s += mapping->accounts[node].alone.seconds;
    bool has_choice = item_s && !mapping->spreads && means_meet(mapping->means, needs);
    int able = 0, mapped = 0;
    for (int rank = 0; rank < mapping->rank_count; rank++) {
        const struct means *means = &mapping->means[rank];
        bool pays = !rank || !has_choice ||
                    exceeds(item_s, ITEM_S + bytes * means->byte_s,
                            usage_of(mapping, head, rank)->is_mapped);
        able += means_meet(means, needs);
        mapped += means_meet(means, needs) && pays;
        EACH_BIT (node, chain)
            usage_of(mapping, (int)node, rank)->is_mapped = means_meet(means, needs) && pays;
    }
    return mapped == 1 && able > 1;
}

static int ranks_of(const struct mapping *mapping, int node)
{
    int ranks = 0;
    for (int rank = 0; rank < mapping->rank_count; rank++)
        ranks += usage_of(mapping, node, rank)->is_mapped;
    return ranks;
}

static int last_of(uint64_t nodes)
{
    return MAX_NODES - 1 - __builtin_clzll(nodes);
}

void mapping_revise(struct mapping *mapping, double now_s)
{
    const struct graph *graph = mapping->graph;
    uint64_t chains[MAX_NODES] = {0};
    int heads[MAX_NODES] = {0}, fused_with[MAX_NODES] = {0}, ranks[MAX_NODES] = {0};
    for (int node = 1; node < graph->node_count; node++) {
        int before = last_of(graph->nodes[node].after);
        uint64_t at_hand = chains[heads[before]] | graph->nodes[heads[before]].after;
        bool joins = is_replicated(&graph->nodes[node]) && !(graph->nodes[node].after & ~at_hand) &&
                     should_chain(mapping, node, before);
        fused_with[node] = joins ? before : NONE;
        heads[node] = joins ? heads[before] : node;
        chains[heads[node]] |= BIT(node);
        ranks[node] = ranks_of(mapping, node);
    }
    for (int node = 1; node < graph->node_count; node++) {
        if (!is_replicated(&graph->nodes[node]))
            continue;
        if (chains[node] && place_chain(mapping, node, chains[node]))
            fused_with[node] = last_of(graph->nodes[node].after);
        struct account *account = &mapping->accounts[node];
        if (account->fused_with != fused_with[node] || ranks[node] != ranks_of(mapping, node))
            mapping->changes[mapping->change_count++ % MOST_CHANGES] =
                (struct change){now_s, mapping_items(mapping, node), node, fused_with[node],
                                ranks_of(mapping, node)};
        account->fused_with = fused_with[node];
        account->is_chained = !chains[node];
    }
}

uint64_t mapping_chain(const struct mapping *mapping, int node, uint64_t done)
{
    uint64_t chain = BIT(node);
    for (int next = node + 1; next < mapping->graph->node_count; next++) {
        const struct account *account = &mapping->accounts[next];
        if (account->is_chained && (chain & BIT(account->fused_with)) &&
            !(mapping->graph->nodes[next].after & ~(done | chain)))
            chain |= BIT(next);
    }
    return chain;
}
