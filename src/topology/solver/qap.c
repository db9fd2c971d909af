/* Chooses how hard to try. Effort is counted in steps, since a clock would differ by rank. */
#include "topology/solver/qap.h"

#include "base/common.h"

#include <limits.h>

enum {
    ALWAYS_EXACT = 10,
    ONE_NODE = 16, /* as many GPUs as a launch should not have to wait for */
    FIRST_SWAPS = 500,
    NODE_SWAPS = 20000,
    PAIR_VISITS = 180000000, /* under half a second */
    SHARING_NODES = 1000000,
    FEW_MAPS = 600000
};

double qap_cost(const struct qap *qap, const int *map)
{
    double cost = 0;
    for (int a = 0; a < qap->items; a++)
        for (int b = 0; b < qap->items; b++)
            cost += qap->flow[a * qap->items + b] * qap->price[map[a] * qap->places + map[b]];
    return cost;
}

static bool has_few_maps(const struct qap *qap)
{
    double maps = 1;
    for (int item = 0; item < qap->items && maps <= FEW_MAPS; item++)
        maps *= qap->places - item;
    return qap->items <= qap->places && maps <= FEW_MAPS;
}

enum qap_outcome qap_solve(const struct qap *qap, int *map)
{
    for (int item = 0; item < qap->items; item++)
        map[item] = item % qap->places;
    long size = MAX(qap->items, qap->places);
    if (qap->places == 1 || qap_cost(qap, map) == 0)
        return QAP_OPTIMAL;
    if (size <= ALWAYS_EXACT || has_few_maps(qap))
        return qap_search(qap, map, FIRST_SWAPS) ? qap_prove(qap, map, LONG_MAX)
                                                 : QAP_OUT_OF_MEMORY;
    enum qap_outcome outcome =
        qap_search(qap, map, size <= ONE_NODE ? NODE_SWAPS : PAIR_VISITS / (size * size));
    bool may_prove = qap->places <= ALWAYS_EXACT && size <= ONE_NODE;
    return outcome && may_prove ? qap_prove(qap, map, SHARING_NODES) : outcome;
}
