#include "schedule/contest.h"

#include "unit/support/test.h"

/* Returns whether it ran as written. */
static bool launch(struct contest *contest, long length, double lifted_s, double written_s)
{
    enum turn turn = contest_turn(contest, length);
    bool is_written = turn != TURN_LIFTED && turn != TURN_TRY_LIFTED;
    if (turn > TURN_WRITTEN)
        contest_record(contest, turn, is_written ? written_s : lifted_s, (double)length);
    return is_written;
}

/* Returns how many of the launches ran as written. */
static long run(struct contest *contest, long launches, double lifted_s, double written_s)
{
    long written = 0;
    for (long i = 0; i < launches; i++)
        written += launch(contest, 100, lifted_s, written_s);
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

/* The kernel is three times as fast, but the sizes differ by more. */
TEST(launches_of_unlike_sizes_are_compared_by_their_work)
{
    for (int period = 2; period <= 5; period++) {
        struct contest contest = {0};
        long written = 0;
        for (int i = 0; i < 5000; i++) {
            long length = i % period == 1 ? 10 : 100;
            written += launch(&contest, length, 1e-7 * (double)length, 3e-7 * (double)length);
        }
        assert_in_range(written, 12, 15);
    }
}

/* A proof costs 6 µs, and the kernel saves a third: the two ways meet at 600 rows. */
TEST(a_shrinking_loop_runs_each_size_the_faster_way)
{
    struct contest contest = {0};
    for (int pass = 0; pass < 3; pass++) {
        long long_written = 0, short_lifted = 0;
        for (long rows = 3000; rows > 0; rows--) {
            double written_s = 5e-11 * (double)(rows * rows);
            bool is_written = launch(&contest, rows, 6e-6 + written_s * 2 / 3, written_s);
            long_written += is_written && rows > 800;
            short_lifted += !is_written && rows < 300;
        }
        assert_in_range(long_written, 0, 12);
        assert_in_range(short_lifted, 0, 3);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loser_runs_only_in_its_tries),
        cmocka_unit_test(tie_goes_to_the_lifted_loop),
        cmocka_unit_test(long_loop_is_never_tried_as_written),
        cmocka_unit_test(loop_that_grows_is_soon_lifted_again),
        cmocka_unit_test(launches_of_unlike_sizes_are_compared_by_their_work),
        cmocka_unit_test(a_shrinking_loop_runs_each_size_the_faster_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
