/* Which stage waits for which, and what passes between them. Pure.
 *
 * Node 0 is the source. A *column* is one field as one node leaves it, so it never changes once it
 * is written. A stage that yields ends a *segment*, and is the source of the next one's items. If
 * it is replicated, each item's brood is one value, which a serial node of yoke's own then unpacks.
 */
#ifndef YOKE_STREAM_GRAPH_H
#define YOKE_STREAM_GRAPH_H

#include "base/common.h"
#include "base/status.h"

#include <yoke/stream.h>

enum { MAX_NODES = 64, MAX_COLUMNS = 256, NONE = -1 };

#define BIT(number) ((uint64_t)1 << (number))

/* Declares `number`, and runs it over the set bits of a mask, from the lowest. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define EACH_BIT(number, mask)                                                                     \
    for (uint64_t number##_left = (mask), number = 0;                                              \
         number##_left && ((number) = (uint64_t)__builtin_ctzll(number##_left), true);             \
         number##_left &= number##_left - 1)
// NOLINTEND(bugprone-macro-parentheses)

struct node {
    struct yoke_stage stage;
    int segment;
    bool unpacks;
    uint64_t after;    /* all that it waits for, its segment's head included */
    uint64_t together; /* itself, and the stages joined to it; 0 if it is joined to another */
    short in[YOKE_MAX_FIELDS], out[YOKE_MAX_FIELDS]; /* the column of each field */
    int brood;                                       /* a column, or NONE */
};

struct edge {
    int writer;
    uint64_t readers;
};

struct graph {
    char *name;
    struct node nodes[MAX_NODES];
    struct edge columns[MAX_COLUMNS];
    int heads[MAX_NODES];        /* the node that feeds each segment... */
    uint64_t members[MAX_NODES]; /* ...and those that are in it */
    int node_count, column_count, segment_count;
};

/* Null if the stream is malformed. It keeps its own copy of the names. */
struct graph *graph_new(const struct yoke_stream *stream, struct yoke_status *status);
void graph_free(struct graph *graph);

static inline bool is_replicated(const struct node *node)
{
    return node->stage.flags & YOKE_REPLICATE;
}

static inline int first_of(uint64_t nodes)
{
    return __builtin_ctzll(nodes);
}

/* Whether a column enters, or leaves, a set of nodes that run as one. */
static inline bool column_enters(const struct graph *graph, int column, uint64_t nodes)
{
    return (graph->columns[column].readers & nodes) &&
           !(BIT(graph->columns[column].writer) & nodes);
}

bool column_leaves(const struct graph *graph, int column, uint64_t nodes);

#endif
