/* The solver of linear inequalities against a search of every point. */
#include "memory/inequalities.h"
#include "unit/support/test.h"

enum { UNKNOWNS = 4, REACH = 2, SIDE = 2 * REACH + 1, MOST_ROWS = 6 };

static struct inequalities system_in_hand;

static bool may_hold(const struct inequality *rows, int count)
{
    system_in_hand.count = 0;
    for (int i = 0; i < count; i++)
        inequalities_add(&system_in_hand, &rows[i]);
    return inequalities_may_hold(&system_in_hand);
}

static __int128 value_at(const struct inequality *row, const long *point, int unknowns)
{
    __int128 sum = row->constant;
    for (int k = 0; k < unknowns; k++)
        sum += (__int128)row->factors[k] * point[k];
    return sum;
}

static bool has_solution(const struct inequality *rows, int count)
{
    for (long number = 0; number < SIDE * SIDE * SIDE * SIDE; number++) {
        long point[UNKNOWNS];
        for (long k = 0, rest = number; k < UNKNOWNS; k++, rest /= SIDE)
            point[k] = rest % SIDE - REACH;
        int held = 0;
        while (held < count && value_at(&rows[held], point, UNKNOWNS) >= 0)
            held++;
        if (held == count)
            return true;
    }
    return false;
}

/* Random rows, and then those that keep each unknown within reach of the search. */
static int some_system(uint64_t *random, struct inequality *rows)
{
    int count = between(random, 1, MOST_ROWS);
    for (int i = 0; i < count; i++) {
        rows[i].constant = between(random, -12, 6);
        for (int k = 0; k < UNKNOWNS; k++)
            rows[i].factors[k] = one_in(random, 3) ? 0 : between(random, -5, 5);
    }
    for (int k = 0; k < 2 * UNKNOWNS; k++, count++) {
        rows[count].constant = REACH;
        rows[count].factors[k / 2] = k % 2 ? 1 : -1;
    }
    return count;
}

TEST(no_solvable_system_is_denied_and_most_others_are)
{
    long seeds = rounds(3000), solvable = 0, denied = 0;
    for (long seed = 0; seed < seeds; seed++) {
        struct inequality rows[MOST_ROWS + 2 * UNKNOWNS] = {0};
        int count = some_system(&(uint64_t){seed}, rows);
        bool solved = has_solution(rows, count), allowed = may_hold(rows, count);
        assert_for_seed(seed, allowed || !solved);
        solvable += solved;
        denied += !allowed;
    }
    assert_in_range(solvable, seeds / 4, seeds * 3 / 4);
    assert_in_range(denied, (seeds - solvable) * 9 / 10, seeds - solvable);
}

/* These overflow both the table of rows and, when blended, 64 bits. */
TEST(a_planted_solution_survives_many_rows_and_vast_factors)
{
    for (long seed = 0; seed < rounds(40); seed++) {
        uint64_t random = seed;
        long point[MAX_UNKNOWNS], size = 1L << between(&random, 1, 50);
        for (int k = 0; k < MAX_UNKNOWNS; k++)
            point[k] = between(&random, -9, 9);
        struct inequality rows[MAX_INEQUALITIES + 20] = {0};
        int count = between(&random, 2, COUNT(rows));
        for (int i = 0; i < count; i++) {
            for (int k = 0; k < MAX_UNKNOWNS; k++)
                rows[i].factors[k] = one_in(&random, 5) ? between(&random, -size, size) : 0;
            rows[i].constant = -(int64_t)value_at(&rows[i], point, MAX_UNKNOWNS);
        }
        assert_for_seed(seed, may_hold(rows, count));
    }
}

TEST(a_solution_between_two_integers_is_none)
{
    assert_false(may_hold((struct inequality[]){{{2}, -1}, {{-2}, 1}}, 2)); /* 2x = 1 */
    assert_true(may_hold((struct inequality[]){{{2}, -2}, {{-2}, 2}}, 2));  /* 2x = 2 */
}

TEST(a_cycle_of_strict_orders_cannot_hold)
{
    struct inequality rows[] = {{{1, -1, 0}, -1}, {{0, 1, -1}, -1}, {{-1, 0, 1}, -1}};
    assert_true(may_hold(rows, 2));
    assert_false(may_hold(rows, 3));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_solvable_system_is_denied_and_most_others_are),
        cmocka_unit_test(a_planted_solution_survives_many_rows_and_vast_factors),
        cmocka_unit_test(a_solution_between_two_integers_is_none),
        cmocka_unit_test(a_cycle_of_strict_orders_cannot_hold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
