#include "schedule/standing.h"

#include "base/common.h"
#include "schedule/load.h"

/* A smaller imbalance is noise. A move must be repaid several times, since that may be too. */
static const double LEAST_LOSS = 0.04, REPAYMENTS = 8, LEAST_SEEN_S = 5e-3, FORGOTTEN_AFTER_S = 1;

/* Each cut stands longer than the last, so that it does not chase a speed that wanders. */
static const double PATIENCE_GROWTH = 4;

void standing_cut(struct stand *stands, struct portion *portions, int count,
                  struct yoke_range range, long grain)
{
    double unit = 1, total = 0, sum = 0;
    for (int d = count - 1; d >= 0; d--)
        unit = portions[d].speed && stands[d].weight ? stands[d].weight / portions[d].speed : unit;
    for (int d = 0; d < count; d++) {
        stands[d].weight = stands[d].weight ? stands[d].weight : unit * portions[d].speed;
        total += portions[d].speed ? stands[d].weight : 0;
    }
    long at = range.begin, length = range_length(range);
    for (int d = 0; d < count; d++) {
        sum += portions[d].speed ? stands[d].weight : 0;
        long end = sum >= total
                       ? length
                       : (long)(sum / total * (double)length / (double)grain + 0.5) * grain;
        portions[d].range = (struct yoke_range){at, range.begin + MIN(end, length)};
        at = portions[d].range.end;
    }
}

/* A launch's work is the time that all devices spent on it. */
static void add_launch(struct stand *stands, const struct portion *portions, int count)
{
    double busy_s = 0, length = 0;
    for (int d = 0; d < count; d++) {
        busy_s += portions[d].busy_s;
        length += (double)range_length(portions[d].range);
    }
    for (int d = 0; d < count; d++) {
        stands[d].work += busy_s * (double)range_length(portions[d].range) / length;
        stands[d].busy_s += portions[d].busy_s;
    }
}

void standing_learn(struct stand *stands, const struct portion *portions, int count,
                    double moving_s)
{
    add_launch(stands, portions, count);
    double work = 0, speed = 0, weight = 0, slowest_s = 0, moved = 0, patience_s = LEAST_SEEN_S;
    for (const struct stand *stand = stands; stand < stands + count; stand++) {
        if (stand->busy_s <= 0)
            continue;
        work += stand->work;
        speed += stand->work / stand->busy_s;
        weight += stand->weight;
        slowest_s = MAX(slowest_s, stand->busy_s);
        patience_s = MAX(patience_s, stand->patience_s);
    }
    if (slowest_s < patience_s)
        return;
    for (const struct stand *stand = stands; stand < stands + count; stand++)
        if (stand->busy_s > 0)
            moved += MAX(stand->work / stand->busy_s / speed - stand->weight / weight, 0);
    double lost_s = slowest_s - work / speed;
    bool moves = lost_s > LEAST_LOSS * slowest_s && lost_s > REPAYMENTS * moved * moving_s;
    double kept = moves                                                           ? 0
                  : slowest_s > MAX(FORGOTTEN_AFTER_S, 4 * REPAYMENTS * moving_s) ? 0.5
                                                                                  : 1;
    for (struct stand *stand = stands; stand < stands + count; stand++) {
        if (moves && stand->busy_s > 0)
            stand->weight = stand->work / stand->busy_s / speed * weight;
        stand->patience_s =
            moves ? MIN(PATIENCE_GROWTH * slowest_s, FORGOTTEN_AFTER_S) : stand->patience_s;
        stand->work *= kept;
        stand->busy_s *= kept;
    }
}
