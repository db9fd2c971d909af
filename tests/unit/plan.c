/* The planner, on made-up machines and a made-up clock. */
#include "schedule/plan.h"
#include "unit/support/test.h"

#include <math.h>

enum { MOST_DEVICES = 6, MOST_ITERATIONS = 3000 };

struct machine {
    struct plan plan;
    struct device_model models[MOST_DEVICES];
    struct share shares[MOST_DEVICES];
    uint64_t random;
};

static struct machine machine;

static struct plan *plan_of(long iterations, int count, const struct device_model *models)
{
    memcpy(machine.models, models, (size_t)count * sizeof *models);
    machine.plan = (struct plan){.range = {0, iterations},
                                 .grain = 1,
                                 .window = 0.25,
                                 .poll_s = 1e-3,
                                 .threads = 1,
                                 .count = count,
                                 .models = machine.models,
                                 .shares = machine.shares};
    return &machine.plan;
}

#define PLAN(iterations, ...)                                                                      \
    plan_of(iterations, COUNT(((struct device_model[]){__VA_ARGS__})),                             \
            (struct device_model[]){__VA_ARGS__})

static long share_of(int device)
{
    return range_length(machine.shares[device].left);
}

static double some_time_s(uint64_t *random, int zero_one_in)
{
    return one_in(random, zero_one_in) ? 0 : pow(10, (double)between(random, -80, -40) / 10);
}

static struct plan *some_plan(uint64_t *random)
{
    struct device_model models[MOST_DEVICES];
    int count = between(random, 1, MOST_DEVICES);
    for (int d = 0; d < count; d++) {
        models[d].iteration_s = some_time_s(random, 6);
        models[d].start_s = some_time_s(random, 2);
        models[d].chunk_s = some_time_s(random, 2);
        models[d].burden_s = some_time_s(random, 2) / 10;
    }
    models[between(random, 0, count - 1)].iteration_s = 1e-6;
    long begin = between(random, 0, 100), most = one_in(random, 4) ? 5 : MOST_ITERATIONS - begin;
    struct plan *plan = plan_of(0, count, models);
    plan->range = (struct yoke_range){begin, begin + between(random, 0, most)};
    plan->kind = between(random, SCHEDULE_LPS, SCHEDULE_GUIDED) * one_in(random, 2);
    plan->grain = 1 << between(random, 0, 5);
    plan->window = window_after((double)between(random, 0, 50) / 100);
    plan->threads = between(random, 1, 8);
    plan->blind = one_in(random, 5);
    machine.random = next_random(random);
    plan->random = one_in(random, 4) ? &machine.random : NULL;
    return plan;
}

struct tally {
    unsigned char runs[MOST_ITERATIONS];
    long seed;
};

static long count_runs(struct tally *tally, struct yoke_range range)
{
    assert_for_seed(tally->seed, range.begin <= range.end);
    for (long i = range.begin; i < range.end; i++) {
        assert_for_seed(tally->seed, machine.plan.range.begin <= i && i < machine.plan.range.end);
        assert_for_seed(tally->seed, tally->runs[i]++ == 0);
    }
    return range_length(range);
}

/* Devices ask in any order, at any time, until none is given more. Returns the iterations. */
static long drain(struct tally *tally, uint64_t *random, bool may_fail)
{
    struct plan *plan = &machine.plan;
    long done = 0;
    double now_s = 0;
    for (unsigned refused = 0; refused != (1U << plan->count) - 1;) {
        int device = between(random, 0, plan->count - 1);
        bool takes_part = plan->models[device].iteration_s > 0;
        struct yoke_range chunk = plan_take(plan, device, now_s += some_time_s(random, 2));
        assert_for_seed(tally->seed, takes_part || !range_length(chunk));
        done += count_runs(tally, chunk);
        refused = range_length(chunk) ? 0 : refused | 1U << device;
        if (range_length(chunk) && one_in(random, 8))
            plan->models[device].iteration_s *= (double)between(random, 5, 20) / 10;
        if (may_fail && device != HOME && one_in(random, 6))
            done += count_runs(tally, plan_retire(plan, device));
    }
    return done;
}

TEST(every_schedule_hands_out_each_iteration_once)
{
    for (long seed = 0; seed < rounds(5000); seed++) {
        uint64_t random = seed;
        struct plan *plan = some_plan(&random);
        plan_start(plan);
        long done = drain(&(struct tally){.seed = seed}, &random, false);
        assert_for_seed(seed, done == range_length(plan->range));
    }
}

TEST(what_failed_devices_leave_is_returned_once)
{
    for (long seed = 0; seed < rounds(5000); seed++) {
        uint64_t random = seed;
        struct plan *plan = some_plan(&random);
        struct tally tally = {.seed = seed};
        plan_start(plan);
        long done = drain(&tally, &random, true);
        for (int d = 0; d < plan->count; d++)
            done += count_runs(&tally, plan_retire(plan, d));
        assert_for_seed(seed, done == range_length(plan->range));
    }
}

TEST(shares_lie_side_by_side_in_proportion_to_speed)
{
    assert_int_equal(
        plan_start(PLAN(7000, {.iteration_s = 4e-6}, {.iteration_s = 1e-6}, {.iteration_s = 2e-6})),
        2);
    const struct yoke_range expected[] = {{0, 1000}, {1000, 5000}, {5000, 7000}};
    for (int d = 0; d < COUNT(expected); d++)
        assert_memory_equal(&machine.shares[d].left, &expected[d], sizeof expected[d]);
}

TEST(time_spent_moving_data_comes_off_a_share)
{
    plan_start(PLAN(10000, {.iteration_s = 1e-6},
                    {.iteration_s = 1e-6, .start_s = 1500e-6, .chunk_s = 500e-6}));
    assert_int_equal(share_of(HOME), 6000);
    assert_int_equal(share_of(1), 4000);
}

TEST(cuts_fall_on_the_grain)
{
    struct plan *plan = PLAN(1000, {.iteration_s = 1e-6}, {.iteration_s = 1e-6});
    plan->grain = 64;
    plan_start(plan);
    assert_int_equal(share_of(HOME), 8 * 64);
    assert_int_equal(range_length(plan_take(plan, 1, 0)), 6 * 64);
}

static void assert_home_works_alone(struct plan *plan)
{
    assert_int_equal(plan_start(plan), 0);
    assert_int_equal(range_length(plan_take(plan, 1, 0)), 0);
    assert_int_equal(share_of(HOME), range_length(plan->range));
}

TEST(a_device_that_starts_too_slowly_gets_nothing)
{
    assert_home_works_alone(
        PLAN(1000, {.iteration_s = 1e-6}, {.iteration_s = 1e-9, .start_s = 1e-3}));
}

TEST(a_device_whose_data_costs_home_as_much_as_the_work_gets_nothing)
{
    assert_home_works_alone(
        PLAN(1000, {.iteration_s = 1e-6}, {.iteration_s = 1e-9, .burden_s = 1e-6}));
}

TEST(home_starts_alone_while_its_speed_is_a_guess)
{
    struct plan *plan = PLAN(1000, {.iteration_s = 1e-6}, {.iteration_s = 1e-9});
    plan->blind = true;
    assert_home_works_alone(plan);
}

TEST(without_home_even_a_costly_device_gets_everything)
{
    plan_start(PLAN(1000, {.iteration_s = 0}, {.iteration_s = 1e-6, .start_s = 1, .burden_s = 1}));
    assert_int_equal(share_of(1), 1000);
}

TEST(a_static_schedule_gives_equal_shares_whole)
{
    struct plan *plan =
        PLAN(900, {.iteration_s = 1e-6}, {.iteration_s = 1e-9}, {.iteration_s = 1e-3});
    plan->kind = SCHEDULE_STATIC;
    plan_start(plan);
    assert_int_equal(range_length(plan_take(plan, 1, 0)), 300);
    assert_int_equal(range_length(plan_take(plan, 2, 0)), 300);
    assert_int_equal(range_length(plan_take(plan, 1, 1)), 0);
}

TEST(dynamic_chunks_stay_equal_and_guided_ones_shrink)
{
    const long dynamic[] = {100, 100, 100}, guided[] = {1600, 1200, 900};
    for (enum schedule_kind kind = SCHEDULE_DYNAMIC; kind <= SCHEDULE_GUIDED; kind++) {
        struct plan *plan = PLAN(6400, {.iteration_s = 1e-6}, {.iteration_s = 1e-6});
        plan->kind = kind;
        plan_start(plan);
        for (int i = 0; i < COUNT(guided); i++)
            assert_int_equal(range_length(plan_take(plan, i % 2, 0)),
                             kind == SCHEDULE_DYNAMIC ? dynamic[i] : guided[i]);
    }
}

TEST(a_forced_split_gives_every_device_work_at_changing_points)
{
    bool seen[1000] = {0};
    int cuts = 0;
    for (long seed = 0; seed < 300; seed++) {
        long iterations = seed % 2 ? COUNT(seen) : 3 + seed / 2;
        struct plan *plan =
            PLAN(iterations, {.iteration_s = 1e-9}, {.iteration_s = 0},
                 {.iteration_s = 1, .start_s = 9}, {.iteration_s = 1, .burden_s = 9});
        machine.random = seed;
        plan->random = &machine.random;
        assert_int_equal(plan_start(plan), 2);
        assert_for_seed(seed, share_of(HOME) && !share_of(1) && share_of(2) && share_of(3));
        cuts += !seen[share_of(HOME)];
        seen[share_of(HOME)] = true;
    }
    assert_in_range(cuts, 100, 300);
}

TEST(a_device_takes_all_but_the_window_at_once_and_then_halves_the_rest)
{
    struct plan *plan = PLAN(3200, {.iteration_s = 1e-6}, {.iteration_s = 1e-6});
    plan_start(plan);
    const long chunks[] = {1200, 200, 100, 50};
    for (int i = 0; i < COUNT(chunks); i++)
        assert_int_equal(range_length(plan_take(plan, 1, 0)), chunks[i]);
}

TEST(the_window_grows_with_the_error_up_to_three_quarters)
{
    assert_float_equal(window_after(0), 0.1, 1e-6);
    assert_float_equal(window_after(0.2), 0.5, 1e-6);
    assert_float_equal(window_after(50), 0.75, 1e-6);
}

/* Runs two devices at their real speeds, and corrects each model after a chunk. */
static double finish_s(struct plan *plan, const double real_s[2])
{
    double free_s[2] = {0, 0};
    bool idle[2] = {false, false};
    plan_start(plan);
    while (!idle[0] || !idle[1]) {
        int d = idle[0] || (!idle[1] && free_s[1] < free_s[0]);
        if (plan->shares[d].chunks)
            plan->models[d].iteration_s = real_s[d];
        long length = range_length(plan_take(plan, d, free_s[d]));
        free_s[d] += (double)length * real_s[d];
        idle[d] = !length;
    }
    return MAX(free_s[0], free_s[1]);
}

TEST(the_window_makes_up_for_a_wrong_prediction)
{
    const double real_s[][2] = {{1e-6, 1e-6}, {1e-6, 0.7e-6}, {1e-6, 1.3e-6}, {2e-6, 1e-6}};
    for (int i = 0; i < COUNT(real_s); i++) {
        double best_s = 1e6 / (1 / real_s[i][0] + 1 / real_s[i][1]);
        struct plan *plan = PLAN(1000000, {.iteration_s = 1e-6}, {.iteration_s = 1e-6});
        assert_float_equal(finish_s(plan, real_s[i]) / best_s, 1, 0.01);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_schedule_hands_out_each_iteration_once),
        cmocka_unit_test(what_failed_devices_leave_is_returned_once),
        cmocka_unit_test(shares_lie_side_by_side_in_proportion_to_speed),
        cmocka_unit_test(time_spent_moving_data_comes_off_a_share),
        cmocka_unit_test(cuts_fall_on_the_grain),
        cmocka_unit_test(a_device_that_starts_too_slowly_gets_nothing),
        cmocka_unit_test(a_device_whose_data_costs_home_as_much_as_the_work_gets_nothing),
        cmocka_unit_test(home_starts_alone_while_its_speed_is_a_guess),
        cmocka_unit_test(without_home_even_a_costly_device_gets_everything),
        cmocka_unit_test(a_static_schedule_gives_equal_shares_whole),
        cmocka_unit_test(dynamic_chunks_stay_equal_and_guided_ones_shrink),
        cmocka_unit_test(a_forced_split_gives_every_device_work_at_changing_points),
        cmocka_unit_test(a_device_takes_all_but_the_window_at_once_and_then_halves_the_rest),
        cmocka_unit_test(the_window_grows_with_the_error_up_to_three_quarters),
        cmocka_unit_test(the_window_makes_up_for_a_wrong_prediction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
