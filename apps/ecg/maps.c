#include "ecg/maps.h"

#include "base/common.h"
#include "common/progress.h"
#include "ecg/dipoles.h"

bool maps_plan(const struct body *body, int duration, int interval, bool with_heart,
               struct maps *maps, struct yoke_status *status)
{
    int torso_nodes = body->boundaries.items[0].surface.nodes.count;
    *maps = (struct maps){.count = (duration + interval - 1) / interval,
                          .interval = interval,
                          .torso_nodes = torso_nodes,
                          .nodes = torso_nodes + (with_heart ? body->heart.nodes.count : 0)};
    return (double)maps->count * maps->nodes <= MOST_MAP_VALUES ||
           status_fail(status,
                       "%d maps of %d nodes pass the limit of 250 million values; use a "
                       "shorter --duration or a longer --map-every",
                       maps->count, maps->nodes);
}

/* `values` is [point][step]. */
static void keep_map(const struct conductor *conductor, const double *values, size_t steps,
                     struct maps *maps, size_t map)
{
    double terminal = 0;
    for (int limb = RIGHT_ARM; limb <= LEFT_LEG; limb++)
        terminal += values[conductor->body->electrodes[limb] * steps] / 3;
    for (int node = 0; node < maps->nodes; node++) {
        int point = node < maps->torso_nodes ? node : node - maps->torso_nodes + conductor->size;
        maps->mv[map * maps->nodes + node] = values[point * steps] - terminal;
    }
}

static void map_batch(const struct conductor *conductor, const struct batch *batch,
                      struct maps *maps)
{
    struct arena scratch = {0};
    struct points points = conductor->points;
    size_t steps = batch->spans * SPAN, count = conductor->size + maps->nodes - maps->torso_nodes;
    points.count = roundup(count, TILE);
    float *in_free_space = NEW_ARRAY(&scratch, float, steps *points.count);
    sum_dipoles(batch->spans, TILE, batch->first, batch->dipoles, &points, in_free_space);

    double *values = NEW_ARRAY(&scratch, double, steps *count);
    for (size_t point = 0; point < count; point++)
        for (size_t step = 0; step < steps; step++)
            values[point * steps + step] = in_free_space[step * points.count + point];
    conductor_solve(conductor, steps, values);

    for (size_t step = 0; step < steps; step++) {
        int span = step / SPAN, map = batch->numbers[span] * SPAN + step % SPAN;
        int dipoles = batch->first[span + 1] - batch->first[span];
        if (map >= maps->count)
            break;
        keep_map(conductor, values + step, steps, maps, map);
        maps->most_dipoles = MAX(maps->most_dipoles, dipoles);
        maps->dipoles += dipoles;
    }
    arena_free(&scratch);
}

void maps_compute(struct arena *arena, struct model *model, struct maps *maps)
{
    struct progress progress = progress_start("maps");
    if (maps->nodes > maps->torso_nodes)
        conductor_see_heart(arena, &model->conductor);
    maps->mv = NEW_ARRAY(arena, float, (size_t)maps->count * maps->nodes);
    struct dipole_source source = dipoles_start(model, maps->count, maps->interval);
    while (dipoles_next(&source)) {
        map_batch(&model->conductor, &source.batch, maps);
        progress_show(&progress, (double)source.next / source.spans);
    }
    dipoles_free(&source);
    progress_end(&progress);
}

/* Looks only as far as a node can be from its own wall, so over scar there is none. */
static int muscle_near(const struct heart *heart, struct vec place)
{
    const double farthest = 8;
    const struct lattice *lattice = &heart->lattice;
    struct vec at = times(1 / lattice->spacing, minus(place, lattice->origin));
    int middle[3] = {(int)lround(at.x), (int)lround(at.y), (int)lround(at.z)};
    int radius = (int)ceil(farthest / lattice->spacing), low[3], high[3], nearest = NO_CELL;
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = MAX(middle[axis] - radius, 0);
        high[axis] = MIN(middle[axis] + radius, lattice->size[axis] - 1);
    }
    double least = farthest;
    for (int z = low[2]; z <= high[2]; z++)
        for (int y = low[1]; y <= high[1]; y++)
            for (int x = low[0]; x <= high[0]; x++) {
                int cell = lattice->cells[x + y * lattice->stride[1] + z * lattice->stride[2]];
                if (cell != NO_CELL && distance(heart->cells.items[cell].place, place) < least) {
                    least = distance(heart->cells.items[cell].place, place);
                    nearest = cell;
                }
            }
    return nearest;
}

float *maps_activation(struct arena *arena, const struct model *model)
{
    const struct surface *surface = &model->body.heart;
    const struct pulse **firsts = NEW_ARRAY(arena, const struct pulse *, model->heart.muscle);
    for (const struct pulses *of = model->activity.of; of < model->activity.of + SOURCES; of++)
        for (int i = of->list.count - 1; i >= 0; i--)
            firsts[of->list.items[i].cell] = &of->list.items[i];
    float *times = NEW_ARRAY(arena, float, surface->nodes.count);
    for (int node = 0; node < surface->nodes.count; node++) {
        int cell = muscle_near(&model->heart, surface->nodes.items[node]);
        const struct pulse *first = cell == NO_CELL ? NULL : firsts[cell];
        times[node] = first ? first->start + 0.5F / first->rise_rate : -1;
    }
    return times;
}
