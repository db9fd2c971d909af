#include "nbody/hermite.h"

#include <math.h>
#include <stdlib.h>

/* Fewer bodies than this leave lanes or threads idle, unless each one's sum is split. */
enum { FEW = 16 * PACK };

/* No body starts deeper than this, and a step this short tells how its jerk changes. */
enum { PROBING_LEVEL = 40 };

static struct pulls new_pulls(struct arena *arena, int count)
{
    return (struct pulls){new_vectors(arena, count), new_vectors(arena, count)};
}

static struct motion new_motion(struct arena *arena, int count)
{
    return (struct motion){new_vectors(arena, count), new_vectors(arena, count)};
}

struct hermite hermite_new(struct arena *arena, const struct model *model, struct bodies *bodies)
{
    int count = bodies->count;
    struct pulls pulls = new_pulls(arena, count);
    return (struct hermite){.model = model,
                            .bodies = bodies,
                            .pulls = pulls,
                            .level = NEW_ARRAY(arena, int32_t, count),
                            .steps = NEW_ARRAY(arena, int64_t, count),
                            .forecast = {.known = {bodies->position, bodies->velocity},
                                         .predicted = new_motion(arena, count),
                                         .pulls = pulls,
                                         .known_at = new_reals(arena, count)},
                            .order = NEW_ARRAY(arena, int, count),
                            .spare = NEW_ARRAY(arena, int, count),
                            .targets = new_motion(arena, count),
                            .fresh = new_pulls(arena, count),
                            .parts = new_pulls(arena, FEW * PACK)};
}

static double part_at(int level)
{
    return 1 / (double)(INT64_C(1) << level);
}

static void sort_by_level(struct hermite *hermite, int count)
{
    int starts[DEEPEST_LEVEL + 2] = {0};
    for (int n = 0; n < count; n++)
        starts[DEEPEST_LEVEL - hermite->level[hermite->order[n]] + 1]++;
    for (int depth = 1; depth < COUNT(starts); depth++)
        starts[depth] += starts[depth - 1];
    for (int n = 0; n < count; n++)
        hermite->spare[starts[DEEPEST_LEVEL - hermite->level[hermite->order[n]]]++] =
            hermite->order[n];
    memcpy(hermite->order, hermite->spare, count * sizeof *hermite->order);
}

static double length_at(struct vectors vectors, int i)
{
    double sum = 0;
    for (int k = 0; k < AXES; k++)
        sum += vectors.along[k][i] * vectors.along[k][i];
    return sqrt(sum);
}

/* Well below the rounding of a typical position. The mean is geometric, so escapers hardly count.
 */
static double negligible_length(const struct bodies *bodies)
{
    double exponents = 0, count = 0;
    for (int i = 0; i < bodies->count; i++) {
        double distance = length_at(bodies->position, i);
        exponents += distance > 0 ? ilogb(distance) : 0;
        count += distance > 0;
    }
    return ldexp(0x1p-56, (int)(exponents / MAX(count, 1)));
}

static void begin(struct hermite *hermite, double dt)
{
    const struct bodies *bodies = hermite->bodies;
    hermite->frame = frame_for(bodies, hermite->model->softening, dt);
    hermite->negligible_length = negligible_length(bodies);
    hermite->forecast.scale = hermite->frame.scale;
    hermite->forecast.dt = dt;
    hermite->forecast.now = 0;
    for (int i = 0; i < bodies->count; i++) {
        hermite->forecast.known_at[i] = 0;
        hermite->order[i] = i;
    }
    sort_by_level(hermite, bodies->count);
}

static void gather_targets(struct hermite *hermite, int due)
{
    const struct motion *predicted = &hermite->forecast.predicted;
    for (int n = 0; n < due; n++) {
        int i = hermite->order[n];
        if (i >= hermite->bodies->massive)
            predict_body(&hermite->forecast, i);
        for (int k = 0; k < AXES; k++) {
            hermite->targets.position.along[k][n] = predicted->position.along[k][i];
            hermite->targets.velocity.along[k][n] = predicted->velocity.along[k][i];
        }
    }
}

/* Each total is `factor` times the sum of `each` parts, which is 1 or PACK. */
static void add_up(struct vectors totals, struct vectors parts, int count, int each, double factor)
{
    for (int k = 0; k < AXES; k++) {
        for (int n = 0; n < count; n++) {
            double *own = parts.along[k] + n * each;
            for (int half = each / 2; half; half /= 2)
                for (int lane = 0; lane < half; lane++)
                    own[lane] += own[lane + half];
            totals.along[k][n] = *own * factor;
        }
    }
}

/* Leaves in `fresh` the pulls, at the forecast's time, on the first `due` bodies in `order`. */
static void find_pulls(struct hermite *hermite, int due)
{
    const struct bodies *bodies = hermite->bodies;
    predict_bodies(hermite->forecast, bodies->massive);
    gather_targets(hermite, due);
    bool splits = due < FEW;
    struct encounter encounter = {splits ? due : packs_for(due) * PACK,
                                  packs_for(bodies->massive),
                                  hermite->targets,
                                  hermite->forecast.predicted,
                                  bodies->mass,
                                  hermite->frame.softening_squared};
    struct pulls parts = splits ? hermite->parts : hermite->fresh;
    if (splits)
        sum_partial_pulls(encounter, parts);
    else
        sum_pulls(encounter, parts);
    double scale = hermite->frame.scale, factor = hermite->model->gravity * scale * scale;
    add_up(hermite->fresh.acceleration, parts.acceleration, due, splits ? PACK : 1, factor);
    add_up(hermite->fresh.jerk, parts.jerk, due, splits ? PACK : 1, factor * scale);
}

/* The least level, from `level` on, whose step is no longer than `part` of dt. */
static int level_for(double part, int level)
{
    while (level <= DEEPEST_LEVEL && part_at(level) > part)
        level++;
    return level;
}

/* The usual first step, in proportion to |a| / |j|, would be endless for bodies at rest. */
void hermite_start(struct hermite *hermite)
{
    int count = hermite->bodies->count;
    double dt = hermite->model->dt;
    begin(hermite, dt);
    find_pulls(hermite, count);
    for (int k = 0; k < AXES; k++) {
        size_t bytes = count * sizeof(double);
        memcpy(hermite->pulls.acceleration.along[k], hermite->fresh.acceleration.along[k], bytes);
        memcpy(hermite->pulls.jerk.along[k], hermite->fresh.jerk.along[k], bytes);
    }
    hermite->forecast.now = part_at(PROBING_LEVEL);
    find_pulls(hermite, count);
    for (int i = 0; i < count; i++) {
        for (int k = 0; k < AXES; k++)
            hermite->fresh.jerk.along[k][i] -= hermite->pulls.jerk.along[k][i];
        double acceleration = length_at(hermite->pulls.acceleration, i);
        double snap = length_at(hermite->fresh.jerk, i) / (dt * part_at(PROBING_LEVEL));
        double time =
            fmin(acceleration / length_at(hermite->pulls.jerk, i), sqrt(acceleration / snap));
        hermite->level[i] = MIN(level_for(hermite->model->eta * time / dt, 0), PROBING_LEVEL);
    }
}

/* Moves the body that is nth in `order` by one step `h`. Returns, in units of that, the step which
 * Aarseth's criterion asks for next; the derivatives are multiplied by powers of `h` to match. */
static double correct(struct hermite *hermite, int n, double h)
{
    int i = hermite->order[n];
    double a_squared = 0, jerk_squared = 0, snap_squared = 0, crackle_squared = 0;
    for (int k = 0; k < AXES; k++) {
        double *a = &hermite->pulls.acceleration.along[k][i], *j = &hermite->pulls.jerk.along[k][i];
        double *v = &hermite->bodies->velocity.along[k][i];
        double a0 = *a, j0 = *j * h, v0 = *v;
        double a1 = *a = hermite->fresh.acceleration.along[k][n];
        double j1 = (*j = hermite->fresh.jerk.along[k][n]) * h;
        *v += h * ((a0 + a1) / 2 + (j0 - j1) * (1.0 / 12));
        hermite->bodies->position.along[k][i] += h * ((v0 + *v) / 2 + h * (a0 - a1) * (1.0 / 12));
        double snap = 6 * (a0 - a1) + 2 * j0 + 4 * j1, crackle = 12 * (a0 - a1) + 6 * (j0 + j1);
        a_squared += a1 * a1;
        jerk_squared += j1 * j1;
        snap_squared += snap * snap;
        crackle_squared += crackle * crackle;
    }
    /* Where pulls cancel, as at the centre of a ring, rounding would shorten the step for ever. */
    double snap = sqrt(snap_squared), crackle = sqrt(crackle_squared);
    if ((snap + crackle) * h * h <= hermite->negligible_length)
        return 2;
    return sqrt(hermite->model->eta * (sqrt(a_squared) * snap + jerk_squared) /
                (sqrt(jerk_squared) * crackle + snap_squared));
}

int hermite_advance(struct hermite *hermite, double dt)
{
    const int *order = hermite->order;
    int32_t *level = hermite->level;
    begin(hermite, dt);
    for (uint64_t tick = 0; !(tick >> DEEPEST_LEVEL); hermite->blocks++) {
        tick += UINT64_C(1) << (DEEPEST_LEVEL - level[order[0]]);
        int shallowest_due = DEEPEST_LEVEL - __builtin_ctzll(tick), due = 0;
        while (due < hermite->bodies->count && level[order[due]] >= shallowest_due)
            due++;
        hermite->forecast.now = (double)tick * part_at(DEEPEST_LEVEL);
        find_pulls(hermite, due);
        for (int n = 0; n < due; n++) {
            int i = order[n];
            double part = part_at(level[i]), wanted = part * correct(hermite, n, part * dt);
            level[i] = level_for(wanted, MAX(level[i] - 1, shallowest_due));
            hermite->forecast.known_at[i] = hermite->forecast.now;
            hermite->steps[i]++;
            if (level[i] > DEEPEST_LEVEL)
                return i;
        }
        sort_by_level(hermite, due);
        progress_show(hermite->progress,
                      hermite->done_before + hermite->share * hermite->forecast.now);
    }
    return -1;
}

static int most_first(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a < b) - (a > b);
}

double hermite_busiest_share(const struct hermite *hermite)
{
    int count = hermite->bodies->count;
    int64_t *steps = grow_or_end(NULL, count, sizeof *steps);
    memcpy(steps, hermite->steps, count * sizeof *steps);
    qsort(steps, count, sizeof *steps, most_first);
    double busiest = 0, all = 0;
    for (int i = 0; i < count; i++) {
        busiest += (double)steps[i] * MIN(MAX(count / 10.0 - i, 0), 1);
        all += (double)steps[i];
    }
    free(steps);
    return busiest / MAX(all, 1);
}
