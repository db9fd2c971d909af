#include "schedule/contest.h"

#include "unit/support/test.h"

/* Returns how many of the launches ran as written. */
static long run(struct contest *contest, long launches, double lifted_s, double written_s)
{
    long written = 0;
    for (long i = 0; i < launches; i++) {
        enum turn turn = contest_turn(contest);
        bool is_written = turn != TURN_LIFTED && turn != TURN_TRY_LIFTED;
        written += is_written;
        if (turn > TURN_WRITTEN)
            contest_record(contest, turn, is_written ? written_s : lifted_s);
    }
    return written;
}

/* Rounds follow rests of 32, 128, 512 and 2,048 launches, and try each way three times. */
static void loser_runs_only_in_its_tries(void **state)
{
    (void)state;
    assert_int_equal(run(&(struct contest){0}, 5000, 1e-6, 9e-6), 4 * 3);
    assert_int_equal(run(&(struct contest){0}, 5000, 9e-6, 1e-6), 5000 - 32 - 4 * 3);
}

static void tie_goes_to_the_lifted_loop(void **state)
{
    (void)state;
    assert_int_equal(run(&(struct contest){0}, 5000, 1e-6, 0.95e-6), 4 * 3);
}

static void long_loop_is_never_tried_as_written(void **state)
{
    (void)state;
    assert_int_equal(run(&(struct contest){0}, 5000, 1e-3, 1e-4), 0);
}

static void loop_that_grows_is_soon_lifted_again(void **state)
{
    (void)state;
    struct contest contest = {0};
    run(&contest, 5000, 9e-6, 1e-6);
    assert_in_range(run(&contest, 100, 1e-3, 1e-2), 1, 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loser_runs_only_in_its_tries),
        cmocka_unit_test(tie_goes_to_the_lifted_loop),
        cmocka_unit_test(long_loop_is_never_tried_as_written),
        cmocka_unit_test(loop_that_grows_is_soon_lifted_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
