/* How many cores a process may use, and how the ranks of a host divide them. */
#include "base/cores.h"
#include "schedule/cores.h"
#include "unit/support/scratch.h"
#include "unit/support/test.h"

TEST(a_unified_quota_is_rounded_up_to_whole_cores)
{
    const struct {
        const char *limit;
        int cores;
    } cases[] = {{"200000 100000\n", 2}, {"200001 100000\n", 3},
                 {"1000 100000\n", 1},   {"max 100000\n", INT_MAX},
                 {"", INT_MAX},          {"100000 0\n", INT_MAX},
                 {"100000\n", INT_MAX},  {"99999999999999999999 1\n", INT_MAX}};
    for (int i = 0; i < COUNT(cases); i++) {
        scratch_write("cgroup/job/cpu.max", cases[i].limit);
        assert_int_equal(cores_quota_under("cgroup", "0::/job\n"), cases[i].cores);
    }
}

TEST(the_tightest_ancestor_binds)
{
    scratch_write("cgroup/cpu.max", "800000 100000\n");
    scratch_write("cgroup/a/cpu.max", "300000 100000\n");
    scratch_write("cgroup/a/b:c/cpu.max", "500000 100000\n");
    scratch_write("cgroup/other/cpu.max", "100000 100000\n");
    assert_int_equal(cores_quota_under("cgroup", "0::/a/b:c\n"), 3);
    assert_int_equal(cores_quota_under("cgroup", "0::/\n"), 8);
}

TEST(a_container_that_cannot_see_its_own_group_uses_the_root)
{
    scratch_write("cgroup/cpu.max", "400000 100000\n");
    assert_int_equal(cores_quota_under("cgroup", "0::/docker/0123abcd"), 4);
}

TEST(a_legacy_quota_comes_from_the_cpu_controller_alone)
{
    scratch_write("cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    scratch_write("cgroup/cpu/job/cpu.cfs_quota_us", "250000\n");
    scratch_write("cgroup/cpu/job/cpu.cfs_period_us", "50000\n");
    assert_int_equal(cores_quota_under("cgroup", "5:memory:/\n4:cpuacct,cpu:/job\n0::/\n"), 5);
    assert_int_equal(cores_quota_under("cgroup", "5:cpuset:/job\n4:cpu,cpuacct:/\n"), INT_MAX);
}

TEST(no_cgroups_means_no_quota)
{
    const char *const memberships[] = {"", "\n", "0", "0:", "0::", "0::/job\n", "nonsense"};
    for (int i = 0; i < COUNT(memberships); i++)
        assert_int_equal(cores_quota_under("absent", memberships[i]), INT_MAX);
}

TEST(the_allowed_cores_follow_the_affinity_mask)
{
    cpu_set_t all, one, found;
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    cores_allowed(&found);
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
    assert_true(CPU_EQUAL(&found, &one));
}

static struct seat seat(uint64_t host, int first_core, int cores, int threads)
{
    struct seat made = {.host = host, .quota = INT_MAX, .threads = threads};
    for (int i = 0; i < cores; i++)
        CPU_SET(first_core + i, &made.cores);
    return made;
}

static void assert_division(const struct seat seats[4], const int expected[4])
{
    int threads[4];
    divide_cores(seats, COUNT(threads), threads);
    for (int rank = 0; rank < COUNT(threads); rank++)
        assert_int_equal(threads[rank], expected[rank]);
}

TEST(rank_0_keeps_its_threads_and_the_others_share_the_rest)
{
    struct seat wide = seat(1, 0, 8, 8);
    assert_division((struct seat[]){wide, wide, wide, wide}, (int[]){8, 0, 0, 0});
    assert_division((struct seat[]){seat(1, 0, 8, 3), wide, wide, wide}, (int[]){3, 2, 2, 1});
}

TEST(each_host_is_divided_by_itself)
{
    struct seat here = seat(1, 0, 4, 4), there = seat(2, 0, 6, 6);
    assert_division((struct seat[]){here, there, here, there}, (int[]){4, 3, 0, 3});
}

TEST(ranks_bound_to_their_own_cores_keep_them)
{
    assert_division(
        (struct seat[]){seat(1, 0, 2, 8), seat(1, 2, 2, 8), seat(1, 4, 2, 8), seat(1, 6, 2, 8)},
        (int[]){2, 2, 2, 2});
    assert_division(
        (struct seat[]){seat(1, 0, 1, 8), seat(1, 1, 5, 8), seat(1, 6, 1, 8), seat(1, 7, 1, 8)},
        (int[]){1, 5, 1, 1});
}

TEST(a_quota_caps_the_whole_host)
{
    struct seat capped = seat(1, 0, 64, 1);
    capped.quota = 3;
    assert_division((struct seat[]){capped, capped, capped, capped}, (int[]){1, 1, 1, 0});
}

TEST(a_host_is_filled_as_far_as_its_ranks_can_and_never_beyond)
{
    for (long seed = 0; seed < rounds(2000); seed++) {
        uint64_t random = seed;
        struct seat seats[8];
        int threads[COUNT(seats)], count = between(&random, 1, COUNT(seats));
        int cores = between(&random, 1, 16), wanted[2] = {0}, given[2] = {0};
        for (int rank = 0; rank < count; rank++) {
            int host = between(&random, 0, 1);
            seats[rank] = seat(host, 0, cores, between(&random, 1, 8));
        }
        divide_cores(seats, count, threads);
        for (int rank = 0; rank < count; rank++) {
            assert_for_seed(seed, 0 <= threads[rank] && threads[rank] <= seats[rank].threads);
            wanted[seats[rank].host] += seats[rank].threads;
            given[seats[rank].host] += threads[rank];
        }
        assert_for_seed(seed, threads[0] == MIN(seats[0].threads, cores));
        for (int host = 0; host < COUNT(given); host++)
            assert_for_seed(seed, given[host] == MIN(wanted[host], cores));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_unified_quota_is_rounded_up_to_whole_cores),
        SCRATCH_TEST(the_tightest_ancestor_binds),
        SCRATCH_TEST(a_container_that_cannot_see_its_own_group_uses_the_root),
        SCRATCH_TEST(a_legacy_quota_comes_from_the_cpu_controller_alone),
        SCRATCH_TEST(no_cgroups_means_no_quota),
        SCRATCH_TEST(the_allowed_cores_follow_the_affinity_mask),
        SCRATCH_TEST(rank_0_keeps_its_threads_and_the_others_share_the_rest),
        SCRATCH_TEST(each_host_is_divided_by_itself),
        SCRATCH_TEST(ranks_bound_to_their_own_cores_keep_them),
        SCRATCH_TEST(a_quota_caps_the_whole_host),
        SCRATCH_TEST(a_host_is_filled_as_far_as_its_ranks_can_and_never_beyond),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
