/* The quadratic assignment problem: give each item a place, so that the sum of flow times price
 * over all pairs is least. Pure and deterministic, so every rank reaches the same answer. */
#ifndef YOKE_TOPOLOGY_SOLVER_QAP_H
#define YOKE_TOPOLOGY_SOLVER_QAP_H

#include <stdbool.h>

enum { QAP_MOST = 256 }; /* items, and places */

/* Items share evenly: no place gets two more than another. No number is negative. */
struct qap {
    int items, places;
    const double *flow;  /* items by items */
    const double *price; /* places by places */
};

enum qap_outcome { QAP_OUT_OF_MEMORY, QAP_SEARCHED, QAP_OPTIMAL };

double qap_cost(const struct qap *qap, const int *map);

/* Writes each item's place. The default, item i at i % places, stands unless another is cheaper. */
enum qap_outcome qap_solve(const struct qap *qap, int *map);

/* Its two stages. Each improves on the even `map` that it is given, or leaves it. */
enum qap_outcome qap_search(const struct qap *qap, int *map, long swaps); /* tabu.c */
enum qap_outcome qap_prove(const struct qap *qap, int *map, long nodes);  /* exact.c */

/* Sums in another order differ in their last bits, which is no gain. */
static inline bool qap_is_cheaper(double cost, double other)
{
    return cost < other * (1 - 1e-12);
}

#endif
