#include "schedule/contest.h"

#include "base/common.h"

/* Each rest between rounds is four times as long as the last. */
enum { FIRST_REST = 32, MOST_ROUNDS = 5, TRIES = 6, WATCHED_ONE_IN = 8 };

/* Beyond this the cost of a launch is nothing, and trying the slow way would show. */
static const double BRIEF_S = 2e-4, MARGIN = 0.9;

static long tries_made(const struct contest *contest)
{
    return contest->launches - ((long)FIRST_REST << 2 * contest->rounds);
}

enum turn contest_turn(struct contest *contest)
{
    contest->launches++;
    long tries = tries_made(contest);
    if (tries <= 0 && !contest->written_wins)
        return TURN_LIFTED;
    if (tries <= 0)
        return tries % WATCHED_ONE_IN ? TURN_WRITTEN : TURN_WATCH_WRITTEN;
    return tries % 2 ? TURN_TRY_LIFTED : TURN_TRY_WRITTEN;
}

static void end_round(struct contest *contest, bool written_wins, int rounds)
{
    contest->launches = 0;
    contest->written_wins = written_wins;
    contest->rounds = MIN(rounds, MOST_ROUNDS);
}

void contest_record(struct contest *contest, enum turn turn, double seconds)
{
    if (turn != TURN_TRY_WRITTEN && seconds > BRIEF_S) {
        end_round(contest, false, 0);
        return;
    }
    if (turn == TURN_WATCH_WRITTEN)
        return;
    long tries = tries_made(contest);
    double *best_s = turn == TURN_TRY_LIFTED ? &contest->lifted_s : &contest->written_s;
    *best_s = tries <= 2 ? seconds : MIN(*best_s, seconds);
    if (tries >= TRIES)
        end_round(contest, contest->written_s < MARGIN * contest->lifted_s, contest->rounds + 1);
}
