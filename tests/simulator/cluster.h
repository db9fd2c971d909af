/* Drives the real planner, forecast and lessons on a made-up cluster and a made-up clock. Home does
 * what runtime/conduct.c does: it computes, and between its chunks it pays for every message. */
#ifndef YOKE_SIMULATOR_CLUSTER_H
#define YOKE_SIMULATOR_CLUSTER_H

#include "base/settings.h"
#include "simulator/loads.h"

struct scene {
    int ranks; /* their speeds are spread from a tenth of home's to ten times it */
    enum load_kind load;
    double iteration_s; /* of average load, at home */
    double launch_s;    /* the launch has so many iterations that it takes this long at best */
    enum schedule_kind schedule;
    long chunk;
    int launches, unmeasured; /* the first ones are left out of the outcome */
    int halved_from;          /* the launch from which the fastest rank has half its speed; or 0 */
    uint64_t seed;
    bool is_one_host; /* so that ranks take chunks ahead */
};

/* Means over launches. The bound is the work divided by the sum of that launch's true speeds. */
struct outcome {
    double excess; /* over the bound, as a fraction */
    double messages;
    double iterations;
    double planning_s; /* real time, of plan_start: the least of any launch */
    double learning_s; /* likewise, of learn_speeds and forecast_learn */
};

struct outcome simulate(const struct scene *scene);

/* How long a launch takes at best, by the number of ranks. */
static inline double usual_launch_s(int ranks)
{
    return ranks <= 4 ? 0.04 : ranks <= 64 ? 0.1 : 0.5;
}

#endif
