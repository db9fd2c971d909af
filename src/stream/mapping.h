/* Where each replicated stage runs, from what the ranks offer and what has been measured. Pure. */
#ifndef YOKE_STREAM_MAPPING_H
#define YOKE_STREAM_MAPPING_H

#include "stream/capacity.h"
#include "stream/item.h"

/* At first a task should take about this long, which makes its hand-over small. */
#define TASK_S 2e-3

/* Recent means for one item. */
struct gauge {
    double seconds, cost;
};

/* One node on one rank. */
struct usage {
    bool is_mapped;
    struct gauge gauge; /* with the nodes fused to it */
    double held_cost;   /* of the tasks that are there now */
    long items;
    double busy_s, cost;
};

struct account {
    struct gauge alone, whole; /* without and with the nodes fused to it */
    double queued_cost;
    int fused_with;  /* the node whose output it takes where that lies, or NONE */
    bool is_chained; /* that is in the same task, rather than on rank 0 */
    long journalled, repeated, turns;
};

struct change {
    double at_s;
    long item; /* how many the stage had finished */
    int node, fused_with, ranks;
};

enum { MOST_CHANGES = 64 };

struct mapping {
    struct graph *graph;
    struct means *means;
    int rank_count;
    bool spreads;   /* every stage goes to every rank that meets its needs, unfused */
    bool unchained; /* every stage's output comes to rank 0 */
    struct account accounts[MAX_NODES];
    double column_bytes[MAX_COLUMNS]; /* of one value, lately */
    struct usage *usage;
    struct change changes[MOST_CHANGES]; /* the latest, as a ring */
    long change_count, lessons;
};

/* It takes over the graph and the means. */
struct mapping *mapping_new(struct graph *graph, struct means *means, int rank_count);
void mapping_free(struct mapping *mapping);

static inline struct usage *usage_of(const struct mapping *mapping, int node, int rank)
{
    return &mapping->usage[node * mapping->rank_count + rank];
}

/* Fails, naming the first stage whose needs no rank meets. */
bool mapping_check(const struct mapping *mapping, struct yoke_status *status);

void mapping_note_bytes(struct mapping *mapping, int column, double bytes);

/* Takes in finished work, whose items' costs add up to `cost`. Returns whether to revise. */
bool mapping_learn(struct mapping *mapping, int rank, const struct work *work, double cost);
void mapping_revise(struct mapping *mapping, double now_s);

/* `node`, and those fused to it that wait for nothing else but `done`. */
uint64_t mapping_chain(const struct mapping *mapping, int node, uint64_t done);

/* Seconds for a unit of cost; 0 until it has been measured. `rank` may be NONE, for a typical one.
 */
double mapping_unit_s(const struct mapping *mapping, int node, int rank);
long mapping_items(const struct mapping *mapping, int node);

/* outlook.c */
double mapping_lanes(const struct mapping *mapping, int node, int rank); /* its items at once */

/* How one rank stands among the others, for one node's tasks. */
struct outlook {
    double unit_s, wait_s;             /* the wait is until it has a free slot */
    double rival_unit_s, rival_wait_s; /* of the strongest other rank; 0 if there is none */
    double horizon_s;                  /* until all ranks together finish what is known */
    bool is_free, is_strong, is_untried;
};
struct outlook outlook_of(const struct mapping *mapping, int node, int rank, bool is_free);

enum fit { FIT_NOT, FIT_IF_LIGHTEST, FIT_WELL };
enum fit outlook_fit(const struct outlook *outlook, double cost, bool more_will_come);

#endif
