/* Runs stages on items: what a thread does, on any rank, once it has been given work. */
#ifndef YOKE_STREAM_ITEM_H
#define YOKE_STREAM_ITEM_H

#include "stream/column.h"
#include "stream/graph.h"

/* Some nodes that run as one, on consecutive items. */
struct work {
    uint64_t nodes;
    int count;
    bool substitutes; /* `fatal` stands in for `run` */
    double limit_s;   /* it stops early after this long, unless that is 0 */

    /* For each item, the nodes that have not delivered it. A node runs if none that it waits for is
     * among them. */
    uint64_t *skipped;
    struct column *columns; /* views of those that enter; those that leave are filled in */

    /* The outcome. If the next item has called exit, that is all of it. */
    int done;
    bool exits;
    int exit_status;
    double *seconds; /* by node */
    double *bytes;   /* written, by column */
};

/* All in one block, which work_free frees with the columns that it owns. */
struct work *work_new(const struct graph *graph, uint64_t nodes, int count);
void work_free(const struct graph *graph, struct work *work);

/* What a stream's threads on one rank have in common. */
struct scene {
    const struct graph *graph;
    const struct yoke_bytes *with;
    int with_count;
    void *context;
    bool (*hand_on)(struct yoke_item *item); /* takes what a serial node or the source yields */
    void (*exits)(struct yoke_item *item, int status); /* see exits.h */
};

/* One thread's. Zero all but `scene` to start. */
struct yoke_item {
    struct scene *scene;
    const struct node *node;
    struct work *work; /* null unless a stage is running */
    const struct value *values[MAX_COLUMNS];

    /* Where each output goes, and where its value starts there. */
    struct column *outputs[YOKE_MAX_FIELDS];
    size_t marks[YOKE_MAX_FIELDS];
    bool skips;

    struct column staged[YOKE_MAX_FIELDS], brood; /* by a node that yields */
    struct column rooms[YOKE_MAX_FIELDS];
};

void item_free(struct yoke_item *item); /* what it holds */

/* Makes it the source's. */
void item_start_source(struct yoke_item *item);

void item_perform(struct yoke_item *item, struct work *work);

/* These step through the inputs of `work` without running anything. */
void item_rewind(struct yoke_item *item, const struct work *work);
void item_advance(struct yoke_item *item, const struct work *work);

#endif
