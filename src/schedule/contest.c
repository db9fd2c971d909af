#include "schedule/contest.h"

#include "base/common.h"

/* Each rest between rounds is four times as long as the last. A way has its tries in a row, so that
 * it meets each of two or three sizes that take turns. */
enum { FIRST_REST = 32, MOST_ROUNDS = 5, TRIES_EACH = 3, WATCHED_ONE_IN = 8 };

/* Beyond this the cost of a launch is nothing, and trying the slow way would show. */
static const double BRIEF_S = 2e-4, MARGIN = 0.9;

/* A verdict for the lifted loop says nothing of far shorter launches, as in an elimination. */
static bool starts_round(const struct contest *contest, long length)
{
    bool has_shrunk = length > contest->written_up_to && length < contest->shortest_tried * 2 / 3;
    return contest->rested >= (long)FIRST_REST << 2 * (has_shrunk ? 0 : contest->rounds);
}

enum turn contest_turn(struct contest *contest, long length)
{
    if (!contest->tries && !starts_round(contest, length)) {
        contest->rested++;
        return length > contest->written_up_to    ? TURN_LIFTED
               : contest->rested % WATCHED_ONE_IN ? TURN_WRITTEN
                                                  : TURN_WATCH_WRITTEN;
    }
    contest->longest = MAX(contest->tries ? contest->longest : 0, length);
    contest->shortest_tried =
        MIN(contest->shortest_tried ? contest->shortest_tried : length, length);
    return ++contest->tries <= TRIES_EACH ? TURN_TRY_LIFTED : TURN_TRY_WRITTEN;
}

/* A verdict for the lifted loop leaves one for shorter launches standing. */
static void end_round(struct contest *contest, bool written_wins)
{
    if (written_wins)
        contest->written_up_to = contest->longest + contest->longest / 4;
    else if (contest->longest <= contest->written_up_to)
        contest->written_up_to = 0;
    contest->rested = contest->tries = 0;
}

void contest_record(struct contest *contest, enum turn turn, double seconds, double work)
{
    if (turn == TURN_WATCH_WRITTEN) {
        contest->written_up_to = seconds > BRIEF_S ? 0 : contest->written_up_to;
        return;
    }
    if (turn == TURN_TRY_LIFTED && seconds > BRIEF_S) {
        end_round(contest, false);
        return;
    }
    double *best_s = turn == TURN_TRY_LIFTED ? &contest->lifted_s : &contest->written_s;
    double unit_s = seconds / MAX(work, 1);
    *best_s = contest->tries % TRIES_EACH == 1 ? unit_s : MIN(*best_s, unit_s);
    if (contest->tries >= 2 * TRIES_EACH) {
        end_round(contest, contest->written_s < MARGIN * contest->lifted_s);
        contest->rounds = MIN(contest->rounds + 1, MOST_ROUNDS);
    }
}
