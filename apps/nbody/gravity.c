#include "nbody/gravity.h"

#include "nbody/sums.h"
#include "nbody/tree_sums.h"

/* Up to here, all pairs take about as long as one of the tree's steps. */
enum { MOST_FOR_EXACT_ENERGY = 10000 };

struct gravity gravity_new(struct arena *arena, const struct model *model,
                           const struct bodies *bodies)
{
    return (struct gravity){model, bodies,
                            model->method == TREE ? tree_sums_new(arena, bodies->count) : NULL,
                            new_vectors(arena, bodies->count), new_reals(arena, bodies->massive)};
}

void gravity_free(struct gravity *gravity)
{
    if (gravity->tree)
        tree_sums_free(gravity->tree);
}

static void multiply(struct vectors product, struct vectors vectors, int count, double factor)
{
    for (int k = 0; k < AXES; k++)
        for (int i = 0; i < count; i++)
            product.along[k][i] = vectors.along[k][i] * factor;
}

void gravity_accelerations(struct gravity *gravity, struct vectors acceleration)
{
    const struct bodies *bodies = gravity->bodies;
    struct frame frame = frame_for(bodies, gravity->model->softening, 0);
    if (gravity->tree) {
        tree_accelerations(gravity->tree, bodies, frame, gravity->model->theta, acceleration);
    } else {
        multiply(gravity->scaled, bodies->position, bodies->count, frame.scale);
        sum_directly(bodies->count, bodies->massive, bodies->mass, gravity->scaled,
                     frame.softening_squared, acceleration);
    }
    multiply(acceleration, acceleration, bodies->count,
             gravity->model->gravity * frame.scale * frame.scale);
}

bool gravity_energy_is_exact(const struct gravity *gravity)
{
    return !gravity->tree || gravity->bodies->massive <= MOST_FOR_EXACT_ENERGY;
}

static double binding_energy(struct gravity *gravity, struct frame frame)
{
    const struct bodies *bodies = gravity->bodies;
    if (!gravity_energy_is_exact(gravity))
        return tree_binding_energy(gravity->tree, bodies, frame, gravity->model->theta);
    multiply(gravity->scaled, bodies->position, bodies->massive, frame.scale);
    sum_earlier_potentials(bodies->massive, bodies->mass, gravity->scaled, frame.softening_squared,
                           gravity->depth);
    double energy = 0;
    for (int i = 0; i < bodies->massive; i++)
        energy += bodies->mass[i] * gravity->depth[i];
    return energy;
}

double gravity_energy(struct gravity *gravity)
{
    const struct bodies *bodies = gravity->bodies;
    struct frame frame = frame_for(bodies, gravity->model->softening, 0);
    double kinetic = 0;
    for (int k = 0; k < AXES; k++)
        for (int i = 0; i < bodies->massive; i++)
            kinetic +=
                bodies->mass[i] * bodies->velocity.along[k][i] * bodies->velocity.along[k][i] / 2;
    return kinetic - binding_energy(gravity, frame) * frame.scale * gravity->model->gravity;
}
