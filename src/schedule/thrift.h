/* Decides whether leaving data on other devices pays. Pure: times are inputs.
 *
 * No one knows how many steps are still to come. So, as with renting skis, data goes out once a
 * loop has lost as much by staying at home as sending it would cost. It comes back once the host's
 * own use of it has eaten up the gains. */
#ifndef YOKE_SCHEDULE_THRIFT_H
#define YOKE_SCHEDULE_THRIFT_H

#include <stdbool.h>

/* A zeroed one is new. */
struct thrift {
    double credit_s; /* that may still be lost, beyond a small allowance */
    double earned_s; /* since data first went out */
    double moving_s; /* as thrift_earn last heard */
    bool has_bought;
    int caution;       /* the price counts 2 to this power */
    unsigned long era; /* counts the times that copies lapsed, or would have */
};

/* One loop's. */
struct rent {
    unsigned long era;
    double paid_s;
    int setbacks;
    long resting; /* launches for which it is not worth asking */
};

/* A launch would save `gain_s` if its data were in place, and putting it there takes `price_s`. */
bool thrift_buys(struct thrift *thrift, struct rent *rent, double gain_s, double price_s);

/* After a launch on resident data, all of which would take `moving_s` to move. */
void thrift_earn(struct thrift *thrift, double saved_s, double moving_s);

/* The host has lost time. Returns false if the data should come home. */
bool thrift_spend(struct thrift *thrift, double lost_s);

/* All data is at home again. */
void thrift_close(struct thrift *thrift);

#endif
