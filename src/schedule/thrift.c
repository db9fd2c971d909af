#include "schedule/thrift.h"

#include "base/common.h"

static const double ALLOWANCE_S = 1e-3;

enum { MOST_CAUTION = 10, MOST_SETBACKS = 10 };

bool thrift_buys(struct thrift *thrift, struct rent *rent, double gain_s, double price_s)
{
    bool starts_over = rent->era != thrift->era;
    rent->era = thrift->era;
    rent->paid_s = (starts_over ? 0 : rent->paid_s) + MAX(gain_s, 0);
    double asked_s = price_s * (thrift->has_bought && gain_s >= price_s ? 1 : 1 << thrift->caution);
    if (gain_s <= 0 || rent->paid_s < asked_s) {
        rent->setbacks = starts_over || gain_s <= 0 ? MIN(rent->setbacks + 1, MOST_SETBACKS) : 0;
        rent->resting = (1L << rent->setbacks) / 4;
        return false;
    }

    thrift->has_bought = true;
    *rent = (struct rent){.era = thrift->era};
    return true;
}

/* Data that has just gone out brings credit with it. One launch that the system held up must not
 * send everything home. */
void thrift_earn(struct thrift *thrift, double saved_s, double moving_s)
{
    double most_s = 2 * moving_s;
    thrift->credit_s += 2 * MAX(moving_s - thrift->moving_s, 0);
    thrift->moving_s = moving_s;
    thrift->earned_s += saved_s;
    thrift->credit_s = MIN(thrift->credit_s + MAX(saved_s, -(most_s + ALLOWANCE_S) / 8), most_s);
}

bool thrift_spend(struct thrift *thrift, double lost_s)
{
    thrift->earned_s -= lost_s;
    thrift->credit_s -= lost_s;
    return thrift->credit_s > -ALLOWANCE_S;
}

void thrift_close(struct thrift *thrift)
{
    if (thrift->has_bought)
        thrift->caution = thrift->earned_s > 0 ? 0 : MIN(thrift->caution + 1, MOST_CAUTION);
    *thrift = (struct thrift){.caution = thrift->caution, .era = thrift->era + 1};
}
