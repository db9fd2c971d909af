/* The tree of `yoke nbody`, on awkward sets of bodies. */
#include "nbody/tree.h"
#include "unit/support/test.h"

#include <math.h>

/* Clumps of very different sizes, on grids so coarse that bodies coincide, and some flat. */
static struct bodies invent_bodies(struct arena *arena, uint64_t *random)
{
    struct bodies bodies = bodies_allocate(arena, (int)between(random, 1, 700));
    long cells = 1L << between(random, 0, 12), sizes = between(random, 0, 60);
    int axes = (int)between(random, 1, AXES);
    for (int i = 0; i < bodies.count; i++) {
        int size = (int)between(random, -sizes, 0);
        bodies.mass[i] = (double)between(random, 0, 3);
        for (int k = 0; k < axes; k++)
            bodies.position.along[k][i] = ldexp((double)between(random, -cells, cells), size);
    }
    return bodies;
}

static double distance(const struct source *a, const struct source *b)
{
    return hypot(hypot(a->position[0] - b->position[0], a->position[1] - b->position[1]),
                 a->position[2] - b->position[2]);
}

/* No two of a cell's bodies are further apart along an axis than theta times its distance. */
static bool is_far_enough(const struct tree *tree, int source, struct span cell, struct span group,
                          double theta)
{
    double nearest = INFINITY;
    for (int i = group.first; i < group.first + group.count; i++)
        nearest = MIN(nearest, distance(&tree->sources[source], &tree->sources[i]));
    for (int i = cell.first; i < cell.first + cell.count; i++)
        for (int k = 0; k < AXES; k++)
            if (fabs(tree->sources[i].position[k] - tree->sources[cell.first].position[k]) >
                theta * nearest * (1 + 1e-12))
                return false;
    return cell.first >= group.first + group.count || group.first >= cell.first + cell.count;
}

static void check_list(long seed, const struct tree *tree, struct span group, double theta)
{
    struct list list = {0};
    int *times = calloc(tree->body_count, sizeof *times);
    tree_walk(tree, group, &list);
    for (int n = 0; n < list.count; n++) {
        int source = list.items[n];
        bool is_cell = source >= tree->body_count;
        struct span span =
            is_cell ? tree->cells[source - tree->body_count].bodies : (struct span){source, 1};
        double mass = 0;
        for (int i = span.first; i < span.first + span.count; i++) {
            times[i]++;
            mass += tree->sources[i].mass;
        }
        assert_for_seed(seed, mass == tree->sources[source].mass);
        assert_for_seed(seed, !is_cell || is_far_enough(tree, source, span, group, theta));
    }
    for (int i = 0; i < tree->body_count; i++)
        assert_for_seed(seed, times[i] == 1 || !tree->sources[i].mass);
    free(times);
    free(list.items);
}

TEST(each_body_is_in_one_group_whose_list_has_each_mass_once)
{
    for (long seed = 1; seed <= rounds(150); seed++) {
        struct arena arena = {0};
        uint64_t random = seed;
        struct bodies bodies = invent_bodies(&arena, &random);
        struct tree tree = tree_allocate(&arena, bodies.count);
        double theta = (double)between(&random, 0, 4) / 4;
        tree_build(&tree, &bodies, 1, theta);
        int grouped = 0, *seen = NEW_ARRAY(&arena, int, bodies.count);
        for (int g = 0; g < tree.group_count; grouped += tree.groups[g++].count) {
            assert_for_seed(seed, tree.groups[g].first == grouped);
            check_list(seed, &tree, tree.groups[g], theta);
        }
        assert_for_seed(seed, grouped == bodies.count);
        for (int i = 0; i < bodies.count; i++) {
            assert_for_seed(seed, !seen[tree.body_of[i]]++);
            assert_for_seed(seed, tree.sources[i].position[0] ==
                                      bodies.position.along[0][tree.body_of[i]]);
        }
        arena_free(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_body_is_in_one_group_whose_list_has_each_mass_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
