#include "schedule/thrift.h"

#include "unit/support/test.h"

/* How many launches ask before the data goes out, or 0 if it never does. */
static int launches_to_buy(struct thrift *thrift, double gain_s, double price_s, bool lapses)
{
    struct rent rent = {.era = thrift->era};
    for (int launch = 1; launch <= 10000; launch++) {
        if (thrift_buys(thrift, &rent, gain_s, price_s))
            return launch;
        if (lapses)
            thrift_close(thrift);
    }
    return 0;
}

TEST(data_goes_out_once_staying_has_cost_as_much)
{
    assert_int_equal(launches_to_buy(&(struct thrift){0}, 0.25, 2, false), 8);
    assert_int_equal(launches_to_buy(&(struct thrift){0}, 3, 2, false), 1);
    assert_int_equal(launches_to_buy(&(struct thrift){0}, -1, 0, false), 0);
}

TEST(an_unknown_call_in_each_step_keeps_it_at_home)
{
    assert_int_equal(launches_to_buy(&(struct thrift){0}, 0.25, 2, true), 0);
}

TEST(a_loss_doubles_the_wait_and_a_gain_ends_that)
{
    struct thrift thrift = {0};
    for (int wait = 8; wait <= 32; wait *= 2) {
        assert_int_equal(launches_to_buy(&thrift, 0.25, 2, false), wait);
        thrift_earn(&thrift, wait < 32 ? -2 : 5, 2);
        thrift_close(&thrift);
    }
    assert_int_equal(launches_to_buy(&thrift, 0.25, 2, false), 8);
}

TEST(the_launch_that_sends_the_data_does_not_send_it_back)
{
    struct thrift thrift = {0};
    assert_int_equal(launches_to_buy(&thrift, 3, 2, false), 1);
    thrift_earn(&thrift, -5, 2);
    assert_true(thrift_spend(&thrift, 0));
}

TEST(the_host_may_lose_about_what_sending_the_data_again_would_take)
{
    struct thrift thrift = {0};
    launches_to_buy(&thrift, 0.25, 2, false);
    for (int launch = 0; launch < 1000; launch++)
        thrift_earn(&thrift, 0.25, 2);
    assert_true(thrift_spend(&thrift, 3.5));
    assert_false(thrift_spend(&thrift, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(data_goes_out_once_staying_has_cost_as_much),
        cmocka_unit_test(an_unknown_call_in_each_step_keeps_it_at_home),
        cmocka_unit_test(a_loss_doubles_the_wait_and_a_gain_ends_that),
        cmocka_unit_test(the_launch_that_sends_the_data_does_not_send_it_back),
        cmocka_unit_test(the_host_may_lose_about_what_sending_the_data_again_would_take),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
