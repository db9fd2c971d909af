/* The planner, on made-up machines and a made-up clock. */
#include "schedule/lesson.h"
#include "unit/support/test.h"

#include <math.h>

enum { MOST_DEVICES = 6, MOST_ITERATIONS = 3000 };

struct machine {
    struct plan plan;
    struct device_model models[MOST_DEVICES];
    struct share shares[MOST_DEVICES];
    uint64_t random;
    struct forecast forecast;
};

static struct machine machine;

static struct plan *plan_of(long iterations, int count, const struct device_model *models)
{
    memcpy(machine.models, models, (size_t)count * sizeof *models);
    plan_free(&machine.plan);
    machine.plan = (struct plan){.range = {0, iterations},
                                 .grain = 1,
                                 .window = 0.25,
                                 .load = &EVEN_LOAD,
                                 .threads = 1,
                                 .count = count,
                                 .models = machine.models,
                                 .shares = machine.shares};
    return &machine.plan;
}

#define PLAN(iterations, ...)                                                                      \
    plan_of(iterations, COUNT(((struct device_model[]){__VA_ARGS__})),                             \
            (struct device_model[]){__VA_ARGS__})

#define START(plan) plan_start(plan, 0)

/* Gives the plan the load that `cost` has at each of its iterations. */
static void set_load(struct plan *plan, double (*cost)(long iteration, uint64_t *random),
                     uint64_t *random)
{
    static struct yoke_sample samples[MOST_ITERATIONS];
    int count = (int)range_length(plan->range);
    forecast_pick(samples, count, plan->range);
    for (int i = 0; i < count; i++)
        samples[i].cost = cost(samples[i].iteration, random);
    forecast_take_costs(&machine.forecast, samples, count, plan->range);
    plan->load = forecast_load(&machine.forecast, plan->range);
}

static double in_bands(long iteration, uint64_t *random)
{
    return iteration / 300 % 3 ? (double)one_in(random, 2) : (double)between(random, 0, 1000);
}

static double rising(long iteration, uint64_t *random)
{
    (void)random;
    return (double)iteration;
}

static double heavy_in_the_middle(long iteration, uint64_t *random)
{
    (void)random;
    return iteration >= 1000 && iteration < 2000 ? 50 : 1;
}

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
        models[d].moving_s = models[d].iteration_s / 2 * one_in(random, 2);
        models[d].fill = (double)between(random, 0, 20);
        if (one_in(random, 50))
            models[d].chunk_s = ONE_OF(random, ((double[]){NAN, INFINITY, -1, 1e300}));
        models[d].is_guess = one_in(random, 3);
        models[d].is_wide = one_in(random, 3);
        models[d].takes_ahead = d != HOME && one_in(random, 2);
    }
    models[between(random, 0, count - 1)].iteration_s = 1e-6;
    long begin = between(random, 0, 100), most = one_in(random, 4) ? 5 : MOST_ITERATIONS - begin;
    struct plan *plan = plan_of(0, count, models);
    plan->range = (struct yoke_range){begin, begin + between(random, 0, most)};
    plan->kind = between(random, SCHEDULE_LPS, SCHEDULE_GUIDED) * one_in(random, 2);
    plan->grain = 1 << between(random, 0, 5);
    plan->window = window_after(0, (double)between(random, 0, 50) / 100);
    plan->threads = between(random, 1, 8);
    plan->blind = one_in(random, 5);
    machine.random = next_random(random);
    plan->random = one_in(random, 4) ? &machine.random : NULL;
    if (range_length(plan->range) && one_in(random, 2))
        set_load(plan, in_bands, random);
    plan_choose_order(plan, one_in(random, 2), machine.random);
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

/* The chunks that a device has, oldest first. */
struct hand {
    struct yoke_range chunks[2];
    int count;
};

/* Returns how many of the oldest chunk's iterations ran. */
static long end_chunk(struct tally *tally, struct hand *hand, int device, uint64_t *random,
                      bool may_fail, double now_s)
{
    struct yoke_range chunk = hand->chunks[0];
    hand->chunks[0] = hand->chunks[1];
    if (!--hand->count && may_fail && device != HOME && one_in(random, 6)) {
        long undone = between(random, 1, range_length(chunk));
        plan_fail(&machine.plan, device, undone);
        chunk.end -= undone;
    } else {
        plan_done(&machine.plan, device, chunk,
                  some_time_s(random, 9) * (double)range_length(chunk), now_s);
    }
    return count_runs(tally, chunk);
}

/* Devices ask in any order, at any time, until none is given more. Returns the iterations. */
static long drain(struct tally *tally, uint64_t *random, bool may_fail)
{
    struct plan *plan = &machine.plan;
    struct hand hands[MOST_DEVICES] = {0};
    long done = 0;
    double now_s = 0;
    for (unsigned refused = 0; refused != (1U << plan->count) - 1;) {
        int device = between(random, 0, plan->count - 1);
        struct hand *hand = &hands[device];
        bool takes_part = plan->models[device].iteration_s > 0;
        struct yoke_range chunk = plan_take(plan, device, now_s += some_time_s(random, 2), NO_DUTY);
        assert_for_seed(tally->seed,
                        !range_length(chunk) ||
                            (takes_part && hand->count <= plan->models[device].takes_ahead));
        if (range_length(chunk))
            hand->chunks[hand->count++] = chunk;
        refused = hand->count ? 0 : refused | 1U << device;
        while (hand->count && (device == HOME || one_in(random, 2)))
            done += end_chunk(tally, hand, device, random, may_fail, now_s);
    }
    for (struct yoke_range rest; range_length(rest = plan_leftover(plan));) {
        assert_for_seed(tally->seed, may_fail || (plan->kind == SCHEDULE_LPS && !plan->random));
        done += count_runs(tally, rest);
    }
    return done;
}

TEST(every_schedule_hands_out_each_iteration_once)
{
    for (long seed = 0; seed < rounds(5000); seed++) {
        uint64_t random = seed;
        struct plan *plan = some_plan(&random);
        plan_start(plan, 0);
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
        plan_start(plan, 0);
        long done = drain(&tally, &random, true);

        assert_for_seed(seed, done == range_length(plan->range));
    }
}

TEST(shares_lie_side_by_side_in_proportion_to_speed)
{
    assert_int_equal(
        START(PLAN(7000, {.iteration_s = 4e-6}, {.iteration_s = 1e-6}, {.iteration_s = 2e-6})), 2);
    const struct yoke_range expected[] = {{0, 1000}, {1000, 5000}, {5000, 7000}};
    for (int d = 0; d < COUNT(expected); d++)
        assert_memory_equal(&machine.shares[d].left, &expected[d], sizeof expected[d]);
}

TEST(time_spent_moving_data_comes_off_a_share)
{
    START(PLAN(10000, {.iteration_s = 1e-6},
               {.iteration_s = 1e-6, .start_s = 1500e-6, .chunk_s = 500e-6}));
    assert_int_equal(share_of(HOME), 6000);
    assert_int_equal(share_of(1), 4000);
}

TEST(cuts_fall_on_the_grain)
{
    struct plan *plan = PLAN(1000, {.iteration_s = 1e-6}, {.iteration_s = 1e-6});
    plan->grain = 64;
    plan_start(plan, 0);
    assert_int_equal(share_of(HOME), 8 * 64);
    assert_int_equal(range_length(plan_take(plan, 1, 0, NO_DUTY)) % 64, 0);
}

static void assert_home_works_alone(struct plan *plan)
{
    assert_int_equal(plan_start(plan, 0), 0);
    assert_int_equal(range_length(plan_take(plan, 1, 0, NO_DUTY)), 0);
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
    START(PLAN(1000, {.iteration_s = 0}, {.iteration_s = 1e-6, .start_s = 1, .burden_s = 1}));
    assert_int_equal(share_of(1), 1000);
}

TEST(a_static_schedule_gives_equal_shares_whole)
{
    struct plan *plan =
        PLAN(900, {.iteration_s = 1e-6}, {.iteration_s = 1e-9}, {.iteration_s = 1e-3});
    plan->kind = SCHEDULE_STATIC;
    plan_start(plan, 0);
    assert_int_equal(range_length(plan_take(plan, 1, 0, NO_DUTY)), 300);
    assert_int_equal(range_length(plan_take(plan, 2, 0, NO_DUTY)), 300);
    assert_int_equal(range_length(plan_take(plan, 1, 1, NO_DUTY)), 0);
}

TEST(dynamic_chunks_stay_equal_and_guided_ones_shrink)
{
    const long dynamic[] = {100, 100, 100}, guided[] = {1600, 1200, 900};
    for (enum schedule_kind kind = SCHEDULE_DYNAMIC; kind <= SCHEDULE_GUIDED; kind++) {
        struct plan *plan = PLAN(6400, {.iteration_s = 1e-6}, {.iteration_s = 1e-6});
        plan->kind = kind;
        plan_start(plan, 0);
        for (int i = 0; i < COUNT(guided); i++)
            assert_int_equal(range_length(plan_take(plan, i % 2, 0, NO_DUTY)),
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
        assert_int_equal(plan_start(plan, 0), 2);
        assert_for_seed(seed, share_of(HOME) && !share_of(1) && share_of(2) && share_of(3));
        cuts += !seen[share_of(HOME)];
        seen[share_of(HOME)] = true;
    }
    assert_in_range(cuts, 100, 300);
}

TEST(shares_have_equal_loads_and_not_equal_lengths)
{
    struct plan *plan = PLAN(3000, {.iteration_s = 1e-6}, {.iteration_s = 1e-6});
    set_load(plan, rising, NULL);
    plan_start(plan, 0);
    assert_in_range(share_of(HOME), 2110,
                    2122); /* 3000 / sqrt(2), less a little for the least cost */
}

TEST(a_gpu_gets_the_heavy_work_wherever_that_lies)
{
    struct plan *plan = PLAN(3000, {.iteration_s = 9e-6}, {.iteration_s = 1e-6, .is_wide = true});
    set_load(plan, heavy_in_the_middle, NULL);
    plan_choose_order(plan, false, 0);
    plan_start(plan, 0);
    long light = 0, heavy = 0;
    while (share_of(1)) {
        struct yoke_range chunk = plan_take(plan, 1, 0, NO_DUTY);
        assert_true(range_length(chunk) > 0);
        plan_done(plan, 1, chunk, 1e-6 * load_of(plan->load, chunk), 0);
        for (long i = chunk.begin; i < chunk.end; i++)
            ++*(i >= 1000 && i < 2000 ? &heavy : &light);
    }
    assert_in_range(heavy, 900, 1000);
    assert_in_range(light, 0, 94); /* a 32nd of the range is sorted as one */
}

TEST(where_chunks_are_dear_a_device_takes_most_of_its_share_at_once)
{
    struct plan *plan =
        PLAN(1000000, {.iteration_s = 1e-6}, {.iteration_s = 1e-6, .chunk_s = 2e-3});
    plan->window = 0.1;
    plan_start(plan, 0);
    long share = share_of(1);
    assert_in_range(range_length(plan_take(plan, 1, 0, NO_DUTY)), share * 9 / 10, share - 1);
}

TEST(a_device_that_was_never_timed_starts_with_a_probe)
{
    struct plan *plan = PLAN(6400, {.iteration_s = 1e-6}, {.iteration_s = 1e-6, .is_guess = true});
    plan_start(plan, 0);
    assert_int_equal(range_length(plan_take(plan, 1, 0, NO_DUTY)), 100);
}

/* Each share takes a second. The other device's first chunk is due before that. */
TEST(a_device_gets_one_chunk_ahead_shortly_before_it_is_due)
{
    for (int takes_ahead = 0; takes_ahead < 2; takes_ahead++) {
        struct plan *plan =
            PLAN(2000000, {.iteration_s = 1e-6}, {.iteration_s = 1e-6, .takes_ahead = takes_ahead});
        START(plan);
        struct yoke_range first = plan_take(plan, 1, 0, NO_DUTY);
        double due_s = 1e-6 * (double)range_length(first);
        assert_int_equal(range_length(plan_take(plan, 1, due_s - 0.15, NO_DUTY)), 0);
        struct yoke_range next = plan_take(plan, 1, due_s - 0.05, NO_DUTY);
        assert_int_equal(range_length(next) ? next.begin : 0, takes_ahead ? first.end : 0);
        assert_int_equal(range_length(plan_take(plan, 1, due_s, NO_DUTY)), 0);
    }
}

TEST(the_window_opens_at_once_and_closes_slowly)
{
    assert_float_equal(window_after(0, 0), 0.1, 1e-6);
    assert_float_equal(window_after(0.1, 1), 0.64, 1e-6);
    assert_float_equal(window_after(0.1, 50), 0.9, 1e-6);
    assert_float_equal(window_after(0.9, 0), 0.8, 1e-6);
}

/* Each of its chunks takes as long as if it had 20,000 more iterations. */
TEST(a_gpus_speed_and_its_need_for_large_chunks_are_learnt)
{
    struct speed home = {0}, gpu = {0};
    for (int launch = 0; launch < 30; launch++) {
        struct plan *plan = PLAN(4000000, {.iteration_s = 1e-6},
                                 {.iteration_s = gpu.unit_s ? gpu.unit_s : 1e-6,
                                  .fill = gpu.fill,
                                  .is_guess = !launch,
                                  .is_wide = true});
        plan_start(plan, 0);
        double free_s[2] = {0, 0};
        for (int d = 0, idle = 0; idle != 3; d = idle ? idle == 1 : free_s[1] < free_s[0]) {
            struct yoke_range chunk = plan_take(plan, d, free_s[d], NO_DUTY);
            double length = (double)range_length(chunk),
                   busy_s = d ? (length + 20000) * 2.5e-7 : length * 1e-6;
            idle |= !range_length(chunk) << d;
            if (range_length(chunk))
                plan_done(plan, d, chunk, busy_s, free_s[d] += busy_s);
        }
        learn_speeds(plan, (struct speed *[]){&home, &gpu}, 1);
    }
    assert_in_range(gpu.fill, 5000, 20001);
    assert_float_equal(gpu.unit_s / home.unit_s, 0.25, 0.01);
}

/* Runs two devices at their real speeds. */
static double finish_s(struct plan *plan, const double real_s[2])
{
    double free_s[2] = {0, 0};
    bool idle[2] = {false, false};
    plan_start(plan, 0);
    while (!idle[0] || !idle[1]) {
        int d = idle[0] || (!idle[1] && free_s[1] < free_s[0]);
        struct yoke_range chunk = plan_take(plan, d, free_s[d], NO_DUTY);
        double busy_s = (double)range_length(chunk) * real_s[d];
        if (!(idle[d] = !range_length(chunk)))
            plan_done(plan, d, chunk, busy_s, free_s[d] += busy_s);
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
        cmocka_unit_test(shares_have_equal_loads_and_not_equal_lengths),
        cmocka_unit_test(a_gpu_gets_the_heavy_work_wherever_that_lies),
        cmocka_unit_test(where_chunks_are_dear_a_device_takes_most_of_its_share_at_once),
        cmocka_unit_test(a_device_that_was_never_timed_starts_with_a_probe),
        cmocka_unit_test(a_device_gets_one_chunk_ahead_shortly_before_it_is_due),
        cmocka_unit_test(the_window_opens_at_once_and_closes_slowly),
        cmocka_unit_test(a_gpus_speed_and_its_need_for_large_chunks_are_learnt),
        cmocka_unit_test(the_window_makes_up_for_a_wrong_prediction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
