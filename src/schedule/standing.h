/* The one cut that all launches on resident data use, so that each device keeps meeting the data
 * that it has. Pure: times are inputs. */
#ifndef YOKE_SCHEDULE_STANDING_H
#define YOKE_SCHEDULE_STANDING_H

#include <stdbool.h>
#include <yoke/call.h>

/* A zeroed one has not taken part yet. */
struct stand {
    double weight;       /* its speed, in a unit that all devices share */
    double work, busy_s; /* since the weights were last set */
    double patience_s;   /* for which they stand at least */
};

/* One launch's device. */
struct portion {
    double speed; /* as predicted for this loop; 0 if it takes no part */
    struct yoke_range range;
    double busy_s;
};

/* Fills each portion's range. A newcomer's weight comes from its predicted speed. */
void standing_cut(struct stand *stands, struct portion *portions, int count,
                  struct yoke_range range, long grain);

/* Learns from a launch, and sets new weights once the time lost to the old ones would have repaid
 * moving the data. Moving all of that takes `moving_s`. */
void standing_learn(struct stand *stands, const struct portion *portions, int count,
                    double moving_s);

#endif
