/* Iterated tabu search: short runs of the best allowed swap, each from a shaken good map. */
#include "topology/solver/qap.h"

#include "base/common.h"

#include <float.h>
#include <stdlib.h>

enum { MOST_SLOTS = 2 * QAP_MOST, RUN_SWAPS_PER_ITEM = 8, RUNS_BEFORE_RESTART = 30 };

/* Blanks, which have no flow, follow the items and fill every place to the same number. */
struct search {
    const struct qap *qap;
    int slots, map[MOST_SLOTS];
    bool has_blank[QAP_MOST]; /* at most one each, which keeps the sharing even */
    double cost;
    double *cost_at;    /* slots by places: its flows' cost were it there, and all else unmoved */
    double *barred;     /* slots by places: the swap until which it may not go back there */
    double *flow_pair;  /* slots by slots, and */
    double *price_pair; /* places by places: see pair_term */
    long swaps;
    uint64_t random;
};

struct best {
    double cost;
    int map[MOST_SLOTS];
};

static int below(struct search *search, int limit)
{
    return (int)(next_random(&search->random) % (uint64_t)limit);
}

static double flow(const struct qap *qap, int from, int to)
{
    return from < qap->items && to < qap->items ? qap->flow[from * qap->items + to] : 0;
}

/* `cost_at` misses that both of a swapped pair move. The product of two of these mends that. */
static double pair_term(double aa, double bb, double ab, double ba)
{
    return aa + bb - ab - ba;
}

static void tabulate_pairs(struct search *search)
{
    const struct qap *qap = search->qap;
    int places = qap->places;
    for (int a = 0; a < search->slots; a++)
        for (int b = 0; b < search->slots; b++)
            search->flow_pair[a * search->slots + b] =
                pair_term(flow(qap, a, a), flow(qap, b, b), flow(qap, a, b), flow(qap, b, a));
    for (int a = 0; a < places; a++)
        for (int b = 0; b < places; b++)
            search->price_pair[a * places + b] =
                pair_term(qap->price[a * places + a], qap->price[b * places + b],
                          qap->price[a * places + b], qap->price[b * places + a]);
}

/* Also clears the rounding that updates have gathered. */
static void start_from(struct search *search, const int *map)
{
    const struct qap *qap = search->qap;
    int places = qap->places;
    memcpy(search->map, map, sizeof(int) * search->slots);
    memset(search->has_blank, 0, sizeof search->has_blank);
    memset(search->barred, 0, sizeof(double) * search->slots * places);
    memset(search->cost_at, 0, sizeof(double) * search->slots * places);
    for (int blank = qap->items; blank < search->slots; blank++)
        search->has_blank[map[blank]] = true;
    for (int item = 0; item < qap->items; item++) {
        for (int other = 0; other < qap->items; other++) {
            double out = flow(qap, item, other), in = flow(qap, other, item);
            for (int place = 0; place < places && out + in > 0; place++)
                search->cost_at[item * places + place] +=
                    out * qap->price[place * places + map[other]] +
                    in * qap->price[map[other] * places + place];
        }
    }
    search->cost = qap_cost(qap, map);
}

/* In these `a` is an item, and `b` an item or a blank. */

static inline bool may_swap(const struct search *search, int a, int b)
{
    return search->map[a] != search->map[b] &&
           (b < search->qap->items || !search->has_blank[search->map[a]]);
}

static inline double swap_change(const struct search *search, int a, int b)
{
    int places = search->qap->places, here = search->map[a], there = search->map[b];
    const double *of_a = search->cost_at + a * places, *of_b = search->cost_at + b * places;
    return of_a[there] - of_a[here] + of_b[here] - of_b[there] +
           search->flow_pair[a * search->slots + b] * search->price_pair[here * places + there];
}

static void swap(struct search *search, int a, int b)
{
    const struct qap *qap = search->qap;
    int places = qap->places, here = search->map[a], there = search->map[b];
    double to[QAP_MOST], from[QAP_MOST];
    search->cost += swap_change(search, a, b);
    for (int place = 0; place < places; place++) {
        to[place] = qap->price[place * places + there] - qap->price[place * places + here];
        from[place] = qap->price[there * places + place] - qap->price[here * places + place];
    }
    for (int item = 0; item < qap->items; item++) {
        double out = flow(qap, item, a) - flow(qap, item, b),
               in = flow(qap, a, item) - flow(qap, b, item), *row = search->cost_at + item * places;
        if (out != 0 || in != 0)
            for (int place = 0; place < places; place++)
                row[place] += out * to[place] + in * from[place];
    }
    search->map[a] = there;
    search->map[b] = here;
    if (b >= qap->items) {
        search->has_blank[there] = false;
        search->has_blank[here] = true;
    }
}

/* A barred swap is still taken if it beats `record`. */
static void take_best_swap(struct search *search, double record)
{
    int items = search->qap->items, places = search->qap->places, best_a = -1, best_b = -1;
    double least = DBL_MAX, now = (double)search->swaps++;
    for (int a = 0; a < items; a++) {
        for (int b = a + 1; b < search->slots; b++) {
            double change = swap_change(search, a, b);
            if (change >= least || !may_swap(search, a, b))
                continue;
            bool barred = search->barred[a * places + search->map[b]] > now &&
                          (b >= items || search->barred[b * places + search->map[a]] > now);
            if (!barred || qap_is_cheaper(search->cost + change, record))
                least = change, best_a = a, best_b = b;
        }
    }
    if (best_a < 0)
        return;
    search->barred[best_a * places + search->map[best_a]] = now + 2 + below(search, items);
    search->barred[best_b * places + search->map[best_b]] = now + 2 + below(search, items);
    swap(search, best_a, best_b);
}

static void shake(struct search *search, int swaps)
{
    for (int i = 0; i < swaps; i++) {
        int a = below(search, search->qap->items), b = below(search, search->slots);
        if (may_swap(search, a, b))
            swap(search, a, b);
    }
}

static void run(struct search *search, struct best *best)
{
    best->cost = DBL_MAX;
    for (int i = 0; i < RUN_SWAPS_PER_ITEM * search->qap->items; i++) {
        take_best_swap(search, best->cost);
        if (qap_is_cheaper(search->cost, best->cost)) {
            best->cost = search->cost;
            memcpy(best->map, search->map, sizeof(int) * search->slots);
        }
    }
    best->cost = qap_cost(search->qap, best->map);
}

static void iterate(struct search *search, struct best *overall, long swaps)
{
    struct best base = *overall, latest = *overall;
    int items = search->qap->items, strength = 0, idle_runs = 0;
    while (search->swaps < swaps) {
        bool restarts = idle_runs == RUNS_BEFORE_RESTART;
        start_from(search, base.map);
        shake(search, restarts ? 4 * items : strength);
        run(search, &latest);
        idle_runs = restarts || qap_is_cheaper(latest.cost, base.cost) ? 0 : idle_runs + 1;
        if (restarts || latest.cost <= base.cost)
            base = latest;
        if (qap_is_cheaper(latest.cost, overall->cost))
            *overall = latest;
        strength = 2 + items / 5 + below(search, items / 2 + 1);
    }
}

enum qap_outcome qap_search(const struct qap *qap, int *map, long swaps)
{
    int places = qap->places, each = (qap->items + places - 1) / places, slots = each * places;
    double *tables = calloc((size_t)(slots + places) * (slots + places), sizeof *tables);
    if (!tables)
        return QAP_OUT_OF_MEMORY;
    struct search search = {.qap = qap, .slots = slots, .cost_at = tables};
    search.barred = search.cost_at + slots * places;
    search.flow_pair = search.barred + slots * places;
    search.price_pair = search.flow_pair + slots * slots;
    tabulate_pairs(&search);

    struct best best = {.cost = qap_cost(qap, map)};
    int load[QAP_MOST] = {0};
    for (int item = 0; item < qap->items; item++)
        load[best.map[item] = map[item]]++;
    for (int place = 0, blank = qap->items; place < places; place++)
        if (load[place] < each)
            best.map[blank++] = place;
    iterate(&search, &best, swaps);
    memcpy(map, best.map, sizeof(int) * qap->items);
    free(tables);
    return QAP_SEARCHED;
}
