#include "nbody/run.h"

#include <math.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* An energy costs as much as a step of the leapfrog. */
enum { ORBIT_SAMPLES = 4096, ENERGY_SAMPLES = 128 };

void run_prepare(struct arena *arena, struct run *run)
{
    run->gravity = gravity_new(arena, &run->model, &run->bodies);
    run->orbits = track_new(arena, ORBIT_SAMPLES, 2 * MIN(run->bodies.count, MOST_ORBITS));
    run->energies = track_new(arena, ENERGY_SAMPLES, 1);
    if (run->model.method == HERMITE)
        run->hermite = hermite_new(arena, &run->model, &run->bodies);
    else
        run->acceleration = new_vectors(arena, run->bodies.count);
}

void run_free(struct run *run)
{
    gravity_free(&run->gravity);
}

uint64_t origin_of(const struct bodies *bodies)
{
    uint64_t hash = XXH3_64bits(bodies->ids, bodies->id_bytes);
    for (int r = 0; r < bodies->count; r++) {
        struct row row = bodies_row(bodies, r);
        hash = XXH3_64bits_withSeed(row.values, sizeof row.values, hash);
    }
    return hash;
}

void run_start(struct run *run)
{
    run->energy_start = gravity_energy(&run->gravity);
    if (run->model.method == HERMITE)
        hermite_start(&run->hermite);
}

static void add_times(struct vectors sums, double factor, struct vectors terms, int count)
{
    for (int k = 0; k < AXES; k++)
        for (int i = 0; i < count; i++)
            sums.along[k][i] += factor * terms.along[k][i];
}

/* Kick, drift, kick. */
static void leap(struct run *run, double dt)
{
    struct bodies *bodies = &run->bodies;
    if (!run->has_acceleration)
        gravity_accelerations(&run->gravity, run->acceleration);
    run->has_acceleration = true;
    add_times(bodies->velocity, dt / 2, run->acceleration, bodies->count);
    add_times(bodies->position, dt, bodies->velocity, bodies->count);
    gravity_accelerations(&run->gravity, run->acceleration);
    add_times(bodies->velocity, dt / 2, run->acceleration, bodies->count);
}

/* Returns -1 if there is none. */
static int body_out_of_range(const struct bodies *bodies)
{
    for (int k = 0; k < AXES; k++)
        for (int i = 0; i < bodies->count; i++)
            if (!(fabs(bodies->position.along[k][i]) <= LARGEST_VALUE &&
                  fabs(bodies->velocity.along[k][i]) <= LARGEST_VALUE))
                return i;
    return -1;
}

static const char *name_body(const struct bodies *bodies, int body, struct yoke_status *name)
{
    const char *id = bodies->ids;
    int row = 0;
    for (; bodies->of_row[row] != body; row++)
        id = next_id(id);
    status_fail(name, "body %d of %d (id %.40s)", row + 1, bodies->count, id);
    return name->message;
}

bool run_advance(struct run *run, double dt, struct yoke_status *status)
{
    struct yoke_status name;
    int body;
    if (run->model.method != HERMITE)
        leap(run, dt);
    else if ((body = hermite_advance(&run->hermite, dt)) >= 0)
        return status_fail(status,
                           "at t = %.9g, %s needs a step below 2^-%d of dt, as in a collision; "
                           "give --softening, or a shorter --dt",
                           run->time + dt * run->hermite.forecast.now,
                           name_body(&run->bodies, body, &name), DEEPEST_LEVEL);
    body = body_out_of_range(&run->bodies);
    return body < 0 ||
           status_fail(status,
                       "by t = %.9g, the position or speed of %s has passed the limit of %g",
                       run->time + dt, name_body(&run->bodies, body, &name), LARGEST_VALUE);
}

void run_sample(struct run *run, bool is_last)
{
    double *values = track_offer(&run->orbits, run->step, run->time, is_last);
    for (int v = 0; values && v < run->orbits.width; v++)
        values[v] = run->bodies.position.along[v % 2][run->bodies.of_row[v / 2]];
    if ((values = track_offer(&run->energies, run->step, run->time, is_last)))
        *values = run->time > 0 ? gravity_energy(&run->gravity) : run->energy_start;
}
