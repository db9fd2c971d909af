/* Where stages go, given what the ranks offer and what has been measured. No clock, no MPI. */
#include "stream/mapping.h"

#include "unit/support/test.h"

enum { FIRST = 1, SECOND, RANKS = 3 };
enum { INPUT, MIDDLE, OUTPUT }; /* columns */

static const double MS = 1e-3, MB = 1e6;

static void nothing(struct yoke_item *item)
{
    (void)item;
}

/* source -> first -> second -> sink, on ranks of 4 cores and 8 GiB whose links carry 1 GB/s. Only
 * the last has a GPU. */
static struct mapping *new_mapping(struct yoke_needs first, struct yoke_needs second)
{
    const struct yoke_stage stages[] = {
        {"first", nothing, YOKE_REPLICATE, 1, 2, first, NULL, NULL},
        {"second", nothing, YOKE_REPLICATE, 2, 4, second, NULL, NULL},
        {.name = "sink", .run = nothing, .in = 4}};
    struct means *means = zeroed(RANKS, sizeof *means);
    for (int rank = 0; rank < RANKS; rank++)
        means[rank] = (struct means){.seat = {.host = rank, .threads = 4},
                                     .gpus = rank == RANKS - 1,
                                     .memory = 8UL << 30,
                                     .byte_s = 1e-9};
    divide_means(means, RANKS);
    struct mapping *mapping =
        mapping_new(graph_new(&(struct yoke_stream){.stages = stages, .stage_count = 3},
                              &(struct yoke_status){0}),
                    means, RANKS);
    mapping_revise(mapping, 0);
    return mapping;
}

static struct mapping *sized(double input, double middle, double output)
{
    struct mapping *mapping = new_mapping((struct yoke_needs){0}, (struct yoke_needs){0});
    mapping_note_bytes(mapping, INPUT, input);
    mapping_note_bytes(mapping, MIDDLE, middle);
    mapping_note_bytes(mapping, OUTPUT, output);
    return mapping;
}

static void teach(struct mapping *mapping, int node, int rank, double item_s)
{
    struct work *work = work_new(mapping->graph, BIT(node), 1);
    work->done = 1;
    work->seconds[node] = item_s;
    for (int i = 0; i < 50; i++)
        mapping_learn(mapping, rank, work, 1);
    mapping_revise(mapping, 1);
    work_free(mapping->graph, work);
}

static int ranks_of(const struct mapping *mapping, int node)
{
    int bits = 0;
    for (int rank = 0; rank < RANKS; rank++)
        bits |= usage_of(mapping, node, rank)->is_mapped << rank;
    return bits;
}

TEST(a_cheap_stage_on_large_items_stays_with_the_source_until_it_is_heavy)
{
    struct mapping *mapping = sized(MB, 8, 8);
    teach(mapping, FIRST, 0, 0.1 * MS);
    teach(mapping, SECOND, 0, 5 * MS);
    assert_int_equal(mapping->accounts[FIRST].fused_with, 0);
    assert_int_equal(ranks_of(mapping, FIRST), 1);
    assert_int_equal(ranks_of(mapping, SECOND), 7);
    assert_int_equal(mapping_chain(mapping, FIRST, BIT(0)), BIT(FIRST));
    teach(mapping, FIRST, 0, 1.2 * MS); /* too close to call */
    assert_int_equal(ranks_of(mapping, FIRST), 1);
    teach(mapping, FIRST, 0, 5 * MS);
    assert_int_equal(mapping->accounts[FIRST].fused_with, NONE);
    assert_int_equal(ranks_of(mapping, FIRST), 7);
    mapping_free(mapping);
}

TEST(a_large_intermediate_never_travels)
{
    struct mapping *mapping = sized(100, 10 * MB, 8);
    teach(mapping, FIRST, 0, 2 * MS);
    teach(mapping, SECOND, 0, 2 * MS);
    assert_int_equal(mapping_chain(mapping, FIRST, BIT(0)), BIT(FIRST) | BIT(SECOND));
    assert_int_equal(ranks_of(mapping, FIRST) & ranks_of(mapping, SECOND), 7);
    mapping_free(mapping);
}

TEST(a_cheap_stage_that_swells_its_input_runs_on_rank_0)
{
    struct mapping *mapping = sized(8, 100000, 10 * MB);
    teach(mapping, FIRST, 0, 20 * MS);
    teach(mapping, SECOND, 0, MS);
    assert_int_equal(mapping_chain(mapping, FIRST, BIT(0)), BIT(FIRST));
    assert_int_equal(ranks_of(mapping, FIRST), 7);
    assert_int_equal(ranks_of(mapping, SECOND), 1);
    mapping_free(mapping);
}

TEST(a_slow_link_leaves_only_its_own_rank_out)
{
    struct mapping *mapping = sized(MB, 8, 8);
    mapping->means[1].byte_s = 1e-7;
    teach(mapping, FIRST, 0, 10 * MS);
    assert_int_equal(ranks_of(mapping, FIRST), 5);
    mapping_free(mapping);
}

TEST(needs_pick_the_ranks_and_limit_the_items_at_once)
{
    struct yoke_status status;
    struct mapping *mapping =
        new_mapping((struct yoke_needs){.memory = 3UL << 30}, (struct yoke_needs){.gpu = 1});
    const struct yoke_needs *needs = &mapping->graph->nodes[FIRST].stage.needs;
    struct load load = {0};
    while (load_has_room(&load, mapping->means, needs, 1))
        load_add(&load, needs, 1);
    assert_int_equal(load.tasks, 2);
    assert_int_equal(ranks_of(mapping, SECOND), 4);
    assert_true(mapping_check(mapping, &status));
    mapping->means[2].lost = true;
    assert_false(mapping_check(mapping, &status));
    assert_non_null(strstr(status.message, "stage 'second' needs a gpu"));
    mapping_free(mapping);
}

TEST(ranks_on_one_host_divide_its_cores_and_memory)
{
    struct means means[3] = {0};
    for (int rank = 0; rank < 3; rank++) {
        means[rank] = (struct means){.seat.quota = 100, .memory = 900};
        for (int core = 0; core < 8; core++)
            CPU_SET(core, &means[rank].seat.cores);
    }
    divide_means(means, 3);
    assert_true(means[0].slots == 3 && means[1].slots == 3 && means[2].slots == 2);
    assert_int_equal(means[2].memory_share, 300);
}

static enum fit fit_on(const struct mapping *mapping, int rank, bool is_free, double cost)
{
    struct outlook outlook = outlook_of(mapping, FIRST, rank, is_free);
    return outlook_fit(&outlook, cost, false);
}

TEST(a_weak_rank_leaves_heavy_items_to_the_strong)
{
    struct mapping *mapping = sized(8, 8, 8);
    teach(mapping, FIRST, 0, 10 * MS);
    teach(mapping, FIRST, 1, 50 * MS);
    mapping->accounts[FIRST].queued_cost = 1000; /* under 2 s for all */
    assert_int_equal(fit_on(mapping, 0, true, 100), FIT_WELL);
    assert_int_equal(fit_on(mapping, 0, false, 500), FIT_NOT);
    assert_int_equal(fit_on(mapping, 1, true, 100), FIT_NOT);
    assert_int_equal(fit_on(mapping, 1, true, 5), FIT_WELL);
    assert_int_equal(fit_on(mapping, 2, true, 5), FIT_IF_LIGHTEST); /* it is untried */
    mapping->accounts[FIRST].queued_cost = 5;
    assert_int_equal(fit_on(mapping, 1, true, 5), FIT_NOT);
    mapping_free(mapping);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cheap_stage_on_large_items_stays_with_the_source_until_it_is_heavy),
        cmocka_unit_test(a_large_intermediate_never_travels),
        cmocka_unit_test(a_cheap_stage_that_swells_its_input_runs_on_rank_0),
        cmocka_unit_test(a_slow_link_leaves_only_its_own_rank_out),
        cmocka_unit_test(needs_pick_the_ranks_and_limit_the_items_at_once),
        cmocka_unit_test(ranks_on_one_host_divide_its_cores_and_memory),
        cmocka_unit_test(a_weak_rank_leaves_heavy_items_to_the_strong),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
