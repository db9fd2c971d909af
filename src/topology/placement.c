#include "topology/placement.h"

#include "topology/solver/qap.h"

struct node {
    LIST(int) ranks;
    LIST(const struct flow *) flows;
};

/* The nodes of a regular program often pose the same problem, so the last answer is kept. */
struct answer {
    int items, map[QAP_MOST];
    double flow[QAP_MOST * QAP_MOST];
    enum qap_outcome outcome;
};

bool traffic_has_gpu_buffers(const struct traffic *traffic)
{
    for (int i = 0; i < traffic->flows.count; i++)
        if (traffic->flows.items[i].in_gpu_memory && traffic->flows.items[i].bytes > 0)
            return true;
    return false;
}

static struct node *group_by_node(struct arena *arena, const struct placement_request *request,
                                  int *local_ranks)
{
    const struct traffic *traffic = request->traffic;
    struct node *nodes = NEW_ARRAY(arena, struct node, traffic->ranks);
    for (int rank = 0; rank < traffic->ranks; rank++) {
        local_ranks[rank] = nodes[request->nodes[rank]].ranks.count;
        PUSH(arena, nodes[request->nodes[rank]].ranks, rank);
    }
    for (int i = 0; i < traffic->flows.count; i++) {
        const struct flow *flow = &traffic->flows.items[i];
        if (request->nodes[flow->from] == request->nodes[flow->to] &&
            (flow->in_gpu_memory || !request->gpu_memory_only))
            PUSH(arena, nodes[request->nodes[flow->from]].flows, flow);
    }
    return nodes;
}

static double *price_list(struct arena *arena, const struct placement_request *request)
{
    int count = request->gpu_count;
    double *prices = NEW_ARRAY(arena, double, count *count);
    for (int from = 0; from < count; from++)
        for (int to = 0; to < count; to++)
            prices[from * count + to] = machine_price(request->machine, request->metric,
                                                      request->gpus[from], request->gpus[to]);
    return prices;
}

static void sum_flows(const struct node *node, const int *local_ranks, enum metric metric,
                      double *sums)
{
    memset(sums, 0, sizeof *sums * node->ranks.count * node->ranks.count);
    for (int i = 0; i < node->flows.count; i++) {
        const struct flow *flow = node->flows.items[i];
        sums[local_ranks[flow->from] * node->ranks.count + local_ranks[flow->to]] +=
            metric == METRIC_LATENCY ? flow->messages : flow->bytes;
    }
}

static void solve(const struct qap *qap, struct answer *answer)
{
    size_t bytes = sizeof(double) * qap->items * qap->items;
    if (answer->items == qap->items && memcmp(answer->flow, qap->flow, bytes) == 0)
        return;
    answer->items = qap->items;
    memcpy(answer->flow, qap->flow, bytes);
    answer->outcome = qap_solve(qap, answer->map);
}

bool place_ranks(struct arena *arena, const struct placement_request *request,
                 struct placement *placement, struct yoke_status *status)
{
    int ranks = request->traffic->ranks, *local_ranks = NEW_ARRAY(arena, int, ranks);
    const struct node *nodes = group_by_node(arena, request, local_ranks);
    struct answer *answer = NEW(arena, struct answer);
    double *flow = NEW_ARRAY(arena, double, QAP_MOST *QAP_MOST);
    struct qap qap = {0, request->gpu_count, flow, price_list(arena, request)};
    bool is_uniform =
        machine_is_uniform(request->machine, request->metric, request->gpus, qap.places);
    int plain[QAP_MOST];
    for (int rank = 0; rank < QAP_MOST; rank++)
        plain[rank] = rank % qap.places;
    *placement = (struct placement){NEW_ARRAY(arena, int, ranks), 0, 0, true, is_uniform};
    memset(placement->map, -1, sizeof(int) * ranks);

    for (const struct node *node = nodes; node < nodes + ranks; node++) {
        qap.items = node->ranks.count;
        if (!qap.items || (request->only_node != EVERY_NODE && node != nodes + request->only_node))
            continue;
        if (qap.items > QAP_MOST)
            return status_fail(status,
                               "%d ranks on one node pass the limit of %d; if there are several "
                               "nodes, give --ranks-per-node",
                               qap.items, QAP_MOST);
        sum_flows(node, local_ranks, request->metric, flow);
        const int *map = plain;
        if (!is_uniform || (qap.items > qap.places && qap.places > 1)) {
            solve(&qap, answer);
            if (answer->outcome == QAP_OUT_OF_MEMORY)
                return status_fail(status, "out of memory");
            map = answer->map;
            placement->is_optimal &= answer->outcome == QAP_OPTIMAL;
            placement->is_uniform = false;
        }
        placement->cost += qap_cost(&qap, map);
        placement->default_cost += qap_cost(&qap, plain);
        for (int i = 0; i < qap.items; i++)
            placement->map[node->ranks.items[i]] = request->gpus[map[i]];
    }
    return true;
}
