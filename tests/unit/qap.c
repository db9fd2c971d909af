/* The solver against brute force. */
#include "topology/solver/qap.h"

#include "unit/support/test.h"

#include <float.h>
#include <time.h>

enum { LARGEST = 40 };

struct problem {
    struct qap qap;
    double flow[LARGEST * LARGEST], price[LARGEST * LARGEST];
};

/* Whole numbers, so that costs compare exactly. Some are sparse, and some have diagonals. */
static void invent(struct problem *problem, uint64_t *random, int items, int places)
{
    long sparseness = between(random, 1, 4), dearest = one_in(random, 2) ? 3 : 100;
    bool has_diagonal = one_in(random, 3);
    for (int i = 0; i < items * items; i++)
        problem->flow[i] = one_in(random, sparseness) ? (double)between(random, 0, 1000) : 0;
    for (int i = 0; i < places * places; i++)
        problem->price[i] =
            i % (places + 1) || has_diagonal ? (double)between(random, 1, dearest) : 0;
    problem->qap = (struct qap){items, places, problem->flow, problem->price};
}

static bool is_even(const struct qap *qap, const int *map)
{
    int load[LARGEST] = {0}, least = qap->items, most = 0;
    for (int item = 0; item < qap->items; item++)
        load[map[item]]++;
    for (int place = 0; place < qap->places; place++)
        least = MIN(least, load[place]), most = MAX(most, load[place]);
    return most - least <= 1;
}

static double brute_force(const struct qap *qap, int *map, int *load, int item, double cost)
{
    if (item == qap->items)
        return qap->items <= qap->places || is_even(qap, map) ? cost : DBL_MAX;
    double least = DBL_MAX;
    for (int place = 0; place < qap->places; place++) {
        if (load[place] * qap->places >= qap->items)
            continue;
        double sum =
            cost + qap->flow[item * (qap->items + 1)] * qap->price[place * (qap->places + 1)];
        for (int other = 0; other < item; other++)
            sum +=
                qap->flow[item * qap->items + other] *
                    qap->price[place * qap->places + map[other]] +
                qap->flow[other * qap->items + item] * qap->price[map[other] * qap->places + place];
        map[item] = place;
        load[place]++;
        sum = brute_force(qap, map, load, item + 1, sum);
        least = MIN(least, sum);
        load[place]--;
    }
    return least;
}

/* Each stage is also tried alone, since either would hide the other's fault. */
TEST(equals_brute_force_with_fewer_as_many_and_more_ranks_than_gpus)
{
    for (long seed = 0; seed < rounds(200); seed++) {
        uint64_t random = seed;
        struct problem problem;
        int places = seed < 2 ? 10 - (int)seed : between(&random, 1, 8);
        invent(&problem, &random, seed < 2 || one_in(&random, 2) ? places : between(&random, 1, 8),
               places);
        const struct qap *qap = &problem.qap;
        int map[LARGEST] = {0}, proved[LARGEST] = {0}, searched[LARGEST] = {0}, load[LARGEST] = {0};
        double least = brute_force(qap, map, load, 0, 0);
        for (int item = 0; item < qap->items; item++)
            proved[item] = searched[item] = item % places;
        assert_for_seed(seed, qap_solve(qap, map) == QAP_OPTIMAL);
        assert_for_seed(seed, is_even(qap, map) && qap_cost(qap, map) == least);
        assert_for_seed(seed, qap_prove(qap, proved, 1L << 40) == QAP_OPTIMAL);
        assert_for_seed(seed, is_even(qap, proved) && qap_cost(qap, proved) == least);
        qap_search(qap, searched, 2000);
        assert_for_seed(seed, is_even(qap, searched) && qap_cost(qap, searched) == least);
    }
}

TEST(larger_problems_are_even_repeatable_and_no_worse_than_the_default)
{
    for (long seed = 0; seed < rounds(20); seed++) {
        uint64_t random = seed;
        struct problem problem;
        int items = between(&random, 2, LARGEST), map[LARGEST] = {0}, again[LARGEST] = {0};
        invent(&problem, &random, items, between(&random, 2, LARGEST));
        for (int item = 0; item < items; item++)
            map[item] = again[item] = item % problem.qap.places;
        double plain = qap_cost(&problem.qap, map);
        qap_search(&problem.qap, map, 300);
        qap_search(&problem.qap, again, 300);
        assert_for_seed(seed, is_even(&problem.qap, map) && qap_cost(&problem.qap, map) <= plain);
        assert_memory_equal(map, again, sizeof map);
    }
}

/* A ring of ranks fits a ring of links, however the GPUs are numbered. */
TEST(sixteen_gpus_find_a_planted_optimum_within_50_ms)
{
    struct problem problem = {.qap = {16, 16, problem.flow, problem.price}};
    int map[16];
    for (int a = 0; a < 16; a++) {
        problem.flow[a * 16 + (a + 1) % 16] = 1;
        for (int b = 0; b < 16; b++)
            problem.price[a * 16 + b] = b == (a + 7) % 16 ? 1 : a == b ? 0 : 5;
    }
    clock_t start = clock();
    qap_solve(&problem.qap, map);
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    assert_true(qap_cost(&problem.qap, map) == 16);
#ifdef __SANITIZE_ADDRESS__
    seconds /= 20;
#endif
    assert_true(seconds < 0.05);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equals_brute_force_with_fewer_as_many_and_more_ranks_than_gpus),
        cmocka_unit_test(larger_problems_are_even_repeatable_and_no_worse_than_the_default),
        cmocka_unit_test(sixteen_gpus_find_a_planted_optimum_within_50_ms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
