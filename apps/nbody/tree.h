/* A Barnes-Hut octree, and the lists of what attracts each group of neighbours in it. The same
 * positions always give the same tree. Lengths are a frame's. */
#ifndef YOKE_NBODY_TREE_H
#define YOKE_NBODY_TREE_H

#include "nbody/sums.h"

/* Bodies, in the tree's order. */
struct span {
    int first, count;
};

/* Cells are in depth-first order, so a cell's first child follows it. */
struct cell {
    double reach_squared; /* from its centre of mass; any nearer, it has to be opened */
    struct span bodies;
    int next; /* the first cell that is not within it */
};

struct tree {
    int body_count, cell_count, group_count;
    struct source *sources; /* the bodies, then the cells */
    int *body_of;           /* each of the first sources' number in `struct bodies` */
    struct cell *cells;
    struct span *groups; /* all bodies, in turn */
};

struct tree tree_allocate(struct arena *arena, int count);
void tree_build(struct tree *tree, const struct bodies *bodies, double scale, double theta);

/* Starts zeroed; `items` is malloc's. */
struct list {
    int *items;
    int count, room;
};

/* Replaces the list with sources that stand, once each, for all bodies with mass. */
void tree_walk(const struct tree *tree, struct span group, struct list *list);

#endif
