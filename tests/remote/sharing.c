/* The real scheduler and pacing, on a simulated GPU and a simulated clock. */
#include "remote/share/pace.h"
#include "unit/support/test.h"

#include <math.h>

enum { MOST_PLAYERS = 16, ENDLESS = 1 << 30 };

/* A message to the broker and back, and a launch's way to an idle GPU, each take this long. */
static const double STEP_S = 10e-6, ERRAND_S = 30e-6, LATENCY_S = 5e-6;

/* A client and its worker. It launches a burst of kernels, waits for them, and thinks. */
struct player {
    struct claim claim;
    int tenant, burst;
    double kernel_s, think_s, starts_s;

    struct pace pace;
    struct cost cost;
    int unsent;
    double wakes_s, batch_ends_s[MOST_BATCHES];
};

struct game {
    struct flow tenants[MOST_PLAYERS];
    struct player players[MOST_PLAYERS];
    int count;
    struct fair_queue queue;
    double now_s, gpu_free_s, counts_from_s, used_s[MOST_PLAYERS];
};

static struct player *join(struct game *game, int tenant, double weight, double kernel_s, int burst)
{
    struct player *player = &game->players[game->count++];
    fair_set_terms(&game->queue, &game->tenants[tenant], weight, PRIORITY_NORMAL);
    *player = (struct player){.claim.flow = &game->tenants[tenant],
                              .tenant = tenant,
                              .burst = burst,
                              .kernel_s = kernel_s,
                              .think_s = 20e-6};
    return player;
}

static void pass_turn(struct game *game)
{
    struct player *next = (struct player *)fair_grant(&game->queue);
    if (next)
        pace_begin_turn(&next->pace, next->wakes_s = game->now_s + ERRAND_S);
}

static void do_duty(struct game *game, struct player *player)
{
    struct usage usage;
    enum duty duty = pace_duty(&player->pace, game->now_s, &usage);
    if (duty != DUTY_NONE)
        player->pace.must_yield = !fair_charge(&game->queue, usage);
    if (duty == DUTY_RELEASE) {
        fair_withdraw(&game->queue, &player->claim);
        pass_turn(game);
    }
}

static void submit(struct game *game, struct player *player)
{
    struct pace *pace = &player->pace;
    for (; player->unsent && pace_has_room(pace); player->unsent--) {
        if (pace_submit(pace, &player->cost, 1, game->now_s))
            pace_close_batch(pace);
        game->gpu_free_s = MAX(game->gpu_free_s, game->now_s + LATENCY_S) + player->kernel_s;
        player->batch_ends_s[pace_newest(pace)] = game->gpu_free_s;
        game->used_s[player->tenant] += game->now_s >= game->counts_from_s ? player->kernel_s : 0;
    }
    pace_close_batch(pace);
}

static void step(struct game *game, struct player *player)
{
    struct pace *pace = &player->pace;
    if (game->now_s < player->wakes_s)
        return;
    if (player->wakes_s > 0)
        submit(game, player);
    player->wakes_s = 0;
    while (pace->count && player->batch_ends_s[pace->oldest] <= game->now_s) {
        pace_finish_batch(pace, game->now_s);
        if (!pace->count && !player->unsent)
            player->starts_s = game->now_s + player->think_s;
    }
    if (!pace->count && !player->unsent && game->now_s >= player->starts_s)
        player->unsent = player->burst;
    if (player->unsent)
        pace_arrive(pace, game->now_s);
    do_duty(game, player);
    if (player->unsent && !player->claim.is_made) {
        fair_claim(&game->queue, &player->claim);
        pass_turn(game);
    } else {
        submit(game, player);
    }
}

static void play(struct game *game, double seconds)
{
    for (long steps = 1; (game->now_s = STEP_S * (double)steps) < seconds; steps++)
        for (int i = 0; i < game->count; i++)
            step(game, &game->players[i]);
}

static double total_s(const struct game *game)
{
    double sum_s = 0;
    for (int i = 0; i < MOST_PLAYERS; i++)
        sum_s += game->used_s[i];
    return sum_s;
}

static bool has_share(const struct game *game, int tenant, double percent, double points)
{
    double share = 100 * game->used_s[tenant] / total_s(game);
    if (fabs(share - percent) > points)
        print_error("tenant %d has %.2f%%, and is due %.2f%%\n", tenant, share, percent);
    return fabs(share - percent) <= points;
}

TEST(weights_hold_with_unequal_kernels_and_many_connections)
{
    struct game game = {0};
    for (int i = 0; i < 8; i++)
        join(&game, 0, 1, 10e-3, ENDLESS);
    join(&game, 1, 2, 1e-3, ENDLESS);
    join(&game, 2, 5, 0.1e-3, ENDLESS);
    play(&game, 3);
    assert_true(has_share(&game, 0, 12.5, 0.5) && has_share(&game, 1, 25, 0.5) &&
                has_share(&game, 2, 62.5, 0.5));
    assert_true(total_s(&game) > 0.98 * 3);
}

TEST(random_weights_and_kernels_get_their_shares)
{
    static const double KERNELS_S[] = {50e-6, 0.3e-3, 1e-3, 4e-3, 10e-3};
    for (long seed = 1; seed <= rounds(8); seed++) {
        uint64_t random = seed;
        struct game game = {0};
        int tenants = (int)between(&random, 2, 4);
        double weights = 0;
        for (int i = 0; i < tenants; i++) {
            double weight = (double)between(&random, 1, 8);
            weights += weight;
            for (long clients = between(&random, 1, 3); clients; clients--)
                join(&game, i, weight, ONE_OF(&random, KERNELS_S), ENDLESS);
        }
        play(&game, 2);
        for (int i = 0; i < tenants; i++)
            assert_for_seed(seed, has_share(&game, i, 100 * game.tenants[i].weight / weights, 1));
    }
}

TEST(a_tenant_that_waits_after_each_kernel_gets_its_share)
{
    struct game game = {0};
    join(&game, 0, 1, 0.3e-3, 1);
    join(&game, 1, 1, 5e-3, ENDLESS);
    play(&game, 2);
    assert_true(has_share(&game, 0, 50, 1));
}

TEST(an_idle_share_goes_to_the_others)
{
    struct game game = {0};
    join(&game, 0, 100, 1e-3, 1)->think_s = 20e-3;
    join(&game, 1, 1, 1e-3, ENDLESS);
    play(&game, 2);
    assert_true(game.used_s[1] > 0.93 * 2 && game.used_s[0] > 0.035 * 2);
}

TEST(pauses_within_a_turn_are_not_free)
{
    struct game game = {0};
    join(&game, 0, 1, 10e-6, 1)->think_s = 0.4e-3;
    join(&game, 1, 1, 1e-3, ENDLESS);
    play(&game, 2);
    assert_true(game.used_s[1] > 0.4 * 2);
}

TEST(a_latecomer_does_not_make_up_for_its_absence)
{
    struct game game = {.counts_from_s = 2};
    join(&game, 0, 1, 1e-3, ENDLESS)->starts_s = 2;
    join(&game, 1, 1, 1e-3, ENDLESS);
    play(&game, 4);
    assert_true(has_share(&game, 0, 50, 2));
}

TEST(a_higher_priority_goes_first_whatever_the_weights)
{
    struct game game = {0};
    join(&game, 0, 100, 1e-3, ENDLESS);
    join(&game, 1, 1, 1e-3, ENDLESS);
    fair_set_terms(&game.queue, &game.tenants[1], 1, PRIORITY_HIGH);
    play(&game, 1);
    assert_true(has_share(&game, 1, 100, 1));
}

TEST(a_lone_tenant_keeps_the_gpu_busy)
{
    struct game game = {0};
    join(&game, 0, 1, 1e-3, ENDLESS);
    play(&game, 1);
    assert_true(total_s(&game) > 0.995);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(weights_hold_with_unequal_kernels_and_many_connections),
        cmocka_unit_test(random_weights_and_kernels_get_their_shares),
        cmocka_unit_test(a_tenant_that_waits_after_each_kernel_gets_its_share),
        cmocka_unit_test(an_idle_share_goes_to_the_others),
        cmocka_unit_test(pauses_within_a_turn_are_not_free),
        cmocka_unit_test(a_latecomer_does_not_make_up_for_its_absence),
        cmocka_unit_test(a_higher_priority_goes_first_whatever_the_weights),
        cmocka_unit_test(a_lone_tenant_keeps_the_gpu_busy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
