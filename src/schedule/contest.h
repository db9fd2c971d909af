/* Decides whether a brief loop is faster lifted or as written. Proving a launch takes microseconds,
 * which a loop whose arguments keep changing may not win back. Pure: times are inputs. */
#ifndef YOKE_SCHEDULE_CONTEST_H
#define YOKE_SCHEDULE_CONTEST_H

#include <stdbool.h>

/* The times of the first two are not wanted. */
enum turn {
    TURN_LIFTED,
    TURN_WRITTEN,
    TURN_WATCH_WRITTEN, /* in case the loop has grown */
    TURN_TRY_WRITTEN,
    TURN_TRY_LIFTED
};

/* A zeroed one starts with the lifted loop. */
struct contest {
    long launches; /* since the last round ended */
    int rounds;
    bool written_wins;
    double lifted_s, written_s; /* the best of this round */
};

enum turn contest_turn(struct contest *contest);
void contest_record(struct contest *contest, enum turn turn, double seconds);

#endif
