/* A job's means, over more frames than a sum in floats can take. */
#include "video/tally.h"
#include "unit/support/test.h"

#include <math.h>

TEST(si_and_ti_do_not_drift_in_a_long_clip)
{
    enum { FRAMES = 500000 };
    static struct tally tally;
    tally_start(&tally, &(struct job){.metrics = SITI, .counts = {[DISTORTED] = FRAMES}});
    for (long i = 0; i < FRAMES; i++)
        tally_add(&tally, &(struct score){.numbers = {[DISTORTED] = i},
                                          .values = {[V_SI] = 110.65, [V_TI] = 8.09}});
    tally_end(&tally);
    assert_true(fabs(tally.means[V_SI] / 110.65 - 1) < 1e-4);
    assert_true(fabs(tally.means[V_TI] / 8.09 - 1) < 1e-4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(si_and_ti_do_not_drift_in_a_long_clip)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
