/* The scheduler's promises, on simulated clusters. `./dev bench balance` has the whole table. */
#include "simulator/cluster.h"
#include "unit/support/test.h"

static struct scene usual(int ranks, enum load_kind load, int launches)
{
    return (struct scene){ranks,
                          load,
                          load % 2 ? 1e-8 : 2e-6,
                          usual_launch_s(ranks),
                          .launches = 6 + launches,
                          .unmeasured = 6,
                          .seed = 1};
}

static void assert_within(struct scene scene, double excess)
{
    struct outcome outcome = simulate(&scene);
    if (outcome.excess > excess || outcome.messages > 0.1 * 2 * outcome.iterations)
        fail_msg("%d ranks, %s: %.1f%% over the bound, with %.0f messages", scene.ranks,
                 LOAD_NAMES[scene.load], 100 * outcome.excess, outcome.messages);
}

TEST(four_and_64_ranks_end_within_5_percent_of_the_bound)
{
    for (enum load_kind load = 0; load < LOAD_KINDS; load++) {
        assert_within(usual(4, load, 24), 0.05);
        assert_within(usual(64, load, 16), 0.05);
    }
}

TEST(a_thousand_ranks_end_within_10_percent)
{
    assert_within(usual(1024, DRIFTING_PEAK, 2), 0.1);
    assert_within(usual(1024, SPARSE_ROWS, 2), 0.1);
}

/* So the bounds above are not ones that any schedule would meet. */
TEST(static_and_dynamic_schedules_do_not)
{
    struct scene scene = usual(4, TRIANGULAR, 2);
    for (scene.schedule = SCHEDULE_STATIC; scene.schedule <= SCHEDULE_DYNAMIC; scene.schedule++)
        assert_true(simulate(&scene).excess > 0.2);
}

TEST(balance_returns_after_the_fastest_rank_loses_half_its_speed)
{
    struct scene scene = usual(4, TRIANGULAR, 0);
    scene.halved_from = 10;
    scene.unmeasured = 13;
    scene.launches = 23;
    assert_within(scene, 0.05);
}

/* Home's least chunk takes 2% of a launch, and the other rank is ten times as fast. */
TEST(a_rank_that_takes_chunks_ahead_does_not_wait_for_a_slow_home)
{
    struct scene scene = {2, SPARSE_ROWS, 1e-4, 0.04, .launches = 46, .unmeasured = 6, .seed = 1};
    assert_true(simulate(&scene).excess > 0.02);
    scene.is_one_host = true;
    assert_within(scene, 0.015);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(four_and_64_ranks_end_within_5_percent_of_the_bound),
        cmocka_unit_test(a_thousand_ranks_end_within_10_percent),
        cmocka_unit_test(static_and_dynamic_schedules_do_not),
        cmocka_unit_test(balance_returns_after_the_fastest_rank_loses_half_its_speed),
        cmocka_unit_test(a_rank_that_takes_chunks_ahead_does_not_wait_for_a_slow_home),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
