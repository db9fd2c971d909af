#include "nbody/tree_sums.h"

#include "nbody/tree.h"

#include <stdlib.h>

enum { MOST_GROUPS = 4096, MOST_PACKS = 4 * MOST_GROUPS, LISTED_PER_BATCH = 1 << 22 };

struct tree_sums {
    struct tree tree;
    const struct span *groups; /* of the batch */
    int group_count;
    struct list lists[MOST_GROUPS];
    int begins[MOST_GROUPS], longest; /* of the lists */
    struct batch batch;
    int listed_room, pack_room;
    struct vectors results;
};

struct tree_sums *tree_sums_new(struct arena *arena, int count)
{
    struct tree_sums *sums = NEW(arena, struct tree_sums);
    int packs = sums->pack_room = MIN(count, MOST_PACKS);
    sums->tree = tree_allocate(arena, count);
    sums->longest = count;
    sums->batch = (struct batch){.sources = sums->tree.sources,
                                 .begin = NEW_ARRAY(arena, int, packs),
                                 .end = NEW_ARRAY(arena, int, packs),
                                 .position = new_vectors(arena, packs * PACK),
                                 .self = NEW_ARRAY(arena, int, packs *PACK)};
    sums->results = new_vectors(arena, packs * PACK);
    return sums;
}

void tree_sums_free(struct tree_sums *sums)
{
    for (int g = 0; g < MOST_GROUPS; g++)
        free(sums->lists[g].items);
    free(sums->batch.listed);
}

static void walk_for_group(void *context, int g)
{
    struct tree_sums *sums = context;
    tree_walk(&sums->tree, sums->groups[g], &sums->lists[g]);
}

static void copy_list(void *context, int g)
{
    struct tree_sums *sums = context;
    if (sums->lists[g].count)
        memcpy(sums->batch.listed + sums->begins[g], sums->lists[g].items,
               sums->lists[g].count * sizeof(int));
}

/* A last pack is filled up with copies of its last body. */
static void add_packs(struct tree_sums *sums, int g)
{
    struct batch *batch = &sums->batch;
    struct span group = sums->groups[g];
    for (int done = 0; done < group.count; batch->packs++) {
        batch->begin[batch->packs] = sums->begins[g];
        batch->end[batch->packs] = sums->begins[g] + sums->lists[g].count;
        for (int i = batch->packs * PACK; i < (batch->packs + 1) * PACK; i++, done++) {
            batch->self[i] = group.first + MIN(done, group.count - 1);
            for (int k = 0; k < AXES; k++)
                batch->position.along[k][i] = batch->sources[batch->self[i]].position[k];
        }
    }
}

static void choose_groups(struct tree_sums *sums)
{
    int left = (int)(sums->tree.groups + sums->tree.group_count - sums->groups);
    int most = MIN(MIN(left, MOST_GROUPS), LISTED_PER_BATCH / MAX(sums->longest, 1) + 1);
    sums->group_count = 0;
    for (int packs = 0; sums->group_count < most; sums->group_count++)
        if ((packs += packs_for(sums->groups[sums->group_count].count)) > sums->pack_room)
            break;
}

static bool next_batch(struct tree_sums *sums)
{
    sums->groups += sums->group_count;
    choose_groups(sums);
    if (!sums->group_count)
        return false;
    for_each_on_threads(sums->group_count, walk_for_group, sums);
    int listed = sums->longest = sums->batch.packs = 0;
    for (int g = 0; g < sums->group_count; g++) {
        /* Lists that prove far longer than the last ones wait for the next batch. */
        if (listed > 2 * LISTED_PER_BATCH) {
            sums->group_count = g;
            break;
        }
        sums->begins[g] = listed;
        listed += sums->lists[g].count;
        sums->longest = MAX(sums->longest, sums->lists[g].count);
        add_packs(sums, g);
    }
    if (listed >= sums->listed_room)
        sums->batch.listed =
            grow_or_end(sums->batch.listed, sums->listed_room = 2 * listed + 1, sizeof(int));
    for_each_on_threads(sums->group_count, copy_list, sums);
    return true;
}

static void start_batches(struct tree_sums *sums, const struct bodies *bodies, struct frame frame,
                          double theta)
{
    tree_build(&sums->tree, bodies, frame.scale, theta);
    sums->groups = sums->tree.groups;
    sums->group_count = 0;
    sums->batch.softening_squared = frame.softening_squared;
}

void tree_accelerations(struct tree_sums *sums, const struct bodies *bodies, struct frame frame,
                        double theta, struct vectors acceleration)
{
    const struct batch *batch = &sums->batch;
    for (start_batches(sums, bodies, frame, theta); next_batch(sums);) {
        sum_lists(*batch, sums->results);
        for (int i = 0; i < batch->packs * PACK; i++)
            for (int k = 0; k < AXES; k++)
                acceleration.along[k][sums->tree.body_of[batch->self[i]]] =
                    sums->results.along[k][i];
    }
}

double tree_binding_energy(struct tree_sums *sums, const struct bodies *bodies, struct frame frame,
                           double theta)
{
    const struct batch *batch = &sums->batch;
    double *depth = sums->results.along[0], energy = 0;
    for (start_batches(sums, bodies, frame, theta); next_batch(sums);) {
        sum_list_potentials(*batch, depth);
        for (int i = 0; i < batch->packs * PACK; i++)
            if (!i || batch->self[i] != batch->self[i - 1])
                energy += batch->sources[batch->self[i]].mass * depth[i];
    }
    return energy / 2;
}
