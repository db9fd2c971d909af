/* Branch and bound: places the items one by one, and drops a start that cannot beat the best. */
#include "topology/solver/qap.h"

#include "base/common.h"

#include <float.h>
#include <stdlib.h>

struct tree {
    const struct qap *qap;
    int order[QAP_MOST];        /* of the items: the most tied to those before it first */
    double among[QAP_MOST + 1]; /* the least that flows among the items from here on can cost */
    int map[QAP_MOST], load[QAP_MOST];
    int each, extras; /* every place takes `each`, and `extras` more places may take another */
    int *best;
    double best_cost;
    long nodes_left;
};

static double both_ways(const struct qap *qap, int a, int b)
{
    return qap->flow[a * qap->items + b] + qap->flow[b * qap->items + a];
}

static void order_items(struct tree *tree)
{
    const struct qap *qap = tree->qap;
    bool taken[QAP_MOST] = {0};
    for (int depth = 0; depth < qap->items; depth++) {
        double most = -1;
        for (int item = 0; item < qap->items; item++) {
            double weight = 0;
            for (int other = 0; other < qap->items; other++)
                weight += both_ways(qap, item, other) * (taken[other] ? qap->items : 1);
            if (!taken[item] && weight > most)
                most = weight, tree->order[depth] = item;
        }
        taken[tree->order[depth]] = true;
    }
}

static void bound_later_flows(struct tree *tree)
{
    const struct qap *qap = tree->qap;
    double cheapest = DBL_MAX;
    for (int a = 0; a < qap->places; a++)
        for (int b = 0; b < qap->places; b++)
            if (a != b || qap->items > qap->places)
                cheapest = MIN(cheapest, qap->price[a * qap->places + b]);
    for (int depth = qap->items - 1; depth >= 0; depth--) {
        tree->among[depth] = tree->among[depth + 1];
        for (int later = depth + 1; later < qap->items; later++)
            tree->among[depth] += cheapest * both_ways(qap, tree->order[depth], tree->order[later]);
    }
}

static bool has_room(const struct tree *tree, int place)
{
    return tree->load[place] < tree->each + (tree->extras > 0);
}

/* A table has a row for each item in order: what it would add at each place, given those placed.
 * This writes the next table, and returns the least that the later items can add. */
static double extend(const struct tree *tree, int depth, const double *table, double *next)
{
    const struct qap *qap = tree->qap;
    int item = tree->order[depth], places = qap->places, here = tree->map[item];
    double bound = tree->among[depth + 1];
    for (int later = depth + 1; later < qap->items; later++) {
        double out = qap->flow[item * qap->items + tree->order[later]],
               in = qap->flow[tree->order[later] * qap->items + item], least = DBL_MAX;
        for (int place = 0; place < places; place++) {
            if (!has_room(tree, place))
                continue;
            double cost = table[later * places + place] + out * qap->price[here * places + place] +
                          in * qap->price[place * places + here];
            next[later * places + place] = cost;
            least = MIN(least, cost);
        }
        bound += least;
    }
    return bound;
}

static void branch(struct tree *tree, int depth, double cost, double *table)
{
    const struct qap *qap = tree->qap;
    if (depth == qap->items) {
        tree->best_cost = cost;
        memcpy(tree->best, tree->map, sizeof(int) * qap->items);
        return;
    }
    double *next = table + qap->items * qap->places;
    for (int place = 0; place < qap->places; place++) {
        if (!has_room(tree, place) || --tree->nodes_left < 0)
            continue;
        bool is_extra = tree->load[place]++ == tree->each;
        double so_far = cost + table[depth * qap->places + place];
        tree->extras -= is_extra;
        tree->map[tree->order[depth]] = place;
        if (qap_is_cheaper(so_far + extend(tree, depth, table, next), tree->best_cost))
            branch(tree, depth + 1, so_far, next);
        tree->extras += is_extra;
        tree->load[place]--;
    }
}

enum qap_outcome qap_prove(const struct qap *qap, int *map, long nodes)
{
    int items = qap->items, places = qap->places;
    double *tables = calloc((size_t)(items + 1) * items * places, sizeof *tables);
    if (!tables)
        return QAP_OUT_OF_MEMORY;
    struct tree tree = {.qap = qap,
                        .each = items / places,
                        .extras = items % places,
                        .best = map,
                        .best_cost = qap_cost(qap, map),
                        .nodes_left = nodes};
    order_items(&tree);
    bound_later_flows(&tree);
    for (int depth = 0; depth < items; depth++)
        for (int place = 0; place < places; place++)
            tables[depth * places + place] =
                qap->flow[tree.order[depth] * (items + 1)] * qap->price[place * (places + 1)];
    branch(&tree, 0, 0, tables);
    free(tables);
    return tree.nodes_left < 0 ? QAP_SEARCHED : QAP_OPTIMAL;
}
