#include "schedule/standing.h"

#include "schedule/plan.h"
#include "unit/support/test.h"

enum { DEVICES = 3, LENGTH = 8000 };

struct outcome {
    struct portion portions[DEVICES];
    long moved; /* iterations by which the cuts have shifted, in all */
};

/* Every device is predicted to be as fast as the next. Each launch takes about 1 ms. */
static struct outcome run(const double *speeds, int launches, double noise, double moving_s)
{
    struct stand stands[DEVICES] = {0};
    struct outcome outcome = {0};
    uint64_t random = 1;
    for (int launch = 0; launch < launches; launch++) {
        struct portion portions[DEVICES];
        for (int d = 0; d < DEVICES; d++)
            portions[d].speed = speeds[d] > 0;
        standing_cut(stands, portions, DEVICES, (struct yoke_range){5, 5 + LENGTH}, 8);
        for (int d = 0; d < DEVICES; d++) {
            assert_int_equal(portions[d].range.begin, d ? portions[d - 1].range.end : 5);
            double jitter = 1 + noise * (double)between(&random, -100, 100) / 100;
            portions[d].busy_s =
                speeds[d] ? 1e-6 * jitter * (double)range_length(portions[d].range) / speeds[d] : 0;
            outcome.moved +=
                launch ? labs(portions[d].range.end - outcome.portions[d].range.end) : 0;
        }
        assert_int_equal(portions[DEVICES - 1].range.end, 5 + LENGTH);
        standing_learn(stands, portions, DEVICES, moving_s);
        memcpy(outcome.portions, portions, sizeof portions);
    }
    return outcome;
}

TEST(portions_come_to_follow_the_speeds)
{
    struct outcome outcome = run((double[]){1, 2, 5}, 100, 0, 0.01);
    assert_in_range(range_length(outcome.portions[0].range), 990, 1010);
    assert_in_range(range_length(outcome.portions[2].range), 4990, 5010);
}

TEST(a_device_that_takes_no_part_gets_nothing)
{
    struct outcome outcome = run((double[]){0, 4, 4}, 100, 0, 0.01);
    assert_int_equal(range_length(outcome.portions[0].range), 0);
    assert_int_equal(range_length(outcome.portions[1].range), LENGTH / 2);
}

TEST(noise_moves_next_to_nothing)
{
    assert_in_range(run((double[]){3, 3, 3}, 2000, 0.2, 0.02).moved, 0, LENGTH / 20);
}

TEST(a_cut_stands_until_moving_it_would_have_paid)
{
    assert_int_equal(run((double[]){1, 2, 5}, 100, 0, 10).moved, 0);
    assert_true(run((double[]){1, 2, 5}, 20000, 0, 10).moved > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(portions_come_to_follow_the_speeds),
        cmocka_unit_test(a_device_that_takes_no_part_gets_nothing),
        cmocka_unit_test(noise_moves_next_to_nothing),
        cmocka_unit_test(a_cut_stands_until_moving_it_would_have_paid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
