/* Decides whether a brief loop is faster lifted or as written. Proving a launch takes microseconds,
 * which a loop whose arguments keep changing may not win back. Pure: times are inputs. */
#ifndef YOKE_SCHEDULE_CONTEST_H
#define YOKE_SCHEDULE_CONTEST_H

/* The times of the first two are not wanted. */
enum turn {
    TURN_LIFTED,
    TURN_WRITTEN,
    TURN_WATCH_WRITTEN, /* in case the loop has grown */
    TURN_TRY_WRITTEN,
    TURN_TRY_LIFTED
};

/* A zeroed one starts with the lifted loop. Lengths are in iterations. */
struct contest {
    long rested; /* launches since the last round ended */
    int rounds;
    long written_up_to;  /* the longest launch that runs as written */
    long shortest_tried; /* 0 before the first round */

    /* Of this round. The times are the best for a unit of work, since launches may differ. */
    int tries;
    long longest;
    double lifted_s, written_s;
};

enum turn contest_turn(struct contest *contest, long length);

/* The work is in any unit, and is wanted only of a try. */
void contest_record(struct contest *contest, enum turn turn, double seconds, double work);

#endif
