/* Prints the simulated figures of `./dev bench balance`. */
#include "base/common.h"
#include "simulator/cluster.h"

#include <stdio.h>

enum { SEEDS = 3 };

static struct outcome over_seeds(struct scene scene, enum schedule_kind schedule, int seeds)
{
    struct outcome mean = {.planning_s = 1, .learning_s = 1};
    scene.schedule = schedule;
    for (scene.seed = 1; scene.seed <= (uint64_t)seeds; scene.seed++) {
        struct outcome one = simulate(&scene);
        mean = (struct outcome){
            mean.excess + one.excess / seeds, mean.messages + one.messages / seeds,
            mean.iterations + one.iterations / seeds, MIN(mean.planning_s, one.planning_s),
            MIN(mean.learning_s, one.learning_s)};
    }
    return mean;
}

static void print_row(struct scene scene)
{
    struct outcome lps = over_seeds(scene, SCHEDULE_LPS, SEEDS);
    scene.launches = 2;
    scene.unmeasured = 1;
    struct outcome fixed = over_seeds(scene, SCHEDULE_STATIC, 1),
                   dynamic = over_seeds(scene, SCHEDULE_DYNAMIC, 1);
    double target = scene.ranks > 64 ? 0.1 : 0.05, messages = lps.messages / (2 * lps.iterations);
    printf("%5d %-14s %-6s %7.0f%% %7.0f%% %6.1f%% %9.1f %9.1e %8.3f %8.3f  %2.0f%% %s\n",
           scene.ranks, LOAD_NAMES[scene.load], scene.iteration_s > 1e-6 ? "coarse" : "fine",
           100 * fixed.excess, 100 * dynamic.excess, 100 * lps.excess,
           lps.messages / (scene.ranks - 1), messages, 1e3 * lps.planning_s, 1e3 * lps.learning_s,
           100 * target,
           lps.excess <= target && messages <= 0.1 && lps.planning_s < 1e-3 ? "met" : "MISSED");
}

int main(void)
{
    static const int RANKS[] = {4, 64, 1024};
    puts("SIMULATED: time over the bound; messages for each rank, and as a part of one request for "
         "each\n"
         "iteration. Only the times of planning and of learning are real.");
    printf("%5s %-14s %-6s %8s %8s %7s %9s %9s %8s %8s  %s\n", "ranks", "load", "", "static",
           "dynamic", "lps", "messages", "part", "plan ms", "learn ms", "target");
    for (int i = 0; i < COUNT(RANKS); i++)
        for (enum load_kind load = 0; load < LOAD_KINDS; load++)
            for (int fine = 0; fine < 2; fine++)
                print_row((struct scene){RANKS[i], load, fine ? 1e-8 : 2e-6,
                                         usual_launch_s(RANKS[i]),
                                         .launches = RANKS[i] > 64 ? 16 : 46, .unmeasured = 6});
    return 0;
}
