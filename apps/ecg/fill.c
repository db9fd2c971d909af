/* Fills a closed surface with cells. Each line of the lattice is cut by the surface, and the slots
 * between an entry and the next exit are inside. A cell takes the times at the ends of its three
 * lines, and most from the nearest. Outside the heart only the outer cells' times matter, since the
 * dipoles between inner cells cancel. */
#include "ecg/geometry.h"

#include <stdlib.h>

enum { MOST_CELLS = 5000000 };

/* Of the slope of an upstroke that takes 1 ms. */
static const double RISE_VARIANCE = 1.0 / 20;

struct timing {
    double activation, activation_squared, recovery;
};

struct crossing {
    int line;  /* the line's first slot */
    double at; /* in slots along it */
    struct timing timing;
};

struct blend {
    double weight;
    struct timing sum;
};

struct filling {
    struct arena *arena, scratch;
    const struct surface *surface;
    struct heart *heart;
    const double *activation, *recovery;
    LIST(struct crossing) crossings;
    LIST(struct blend) blends; /* one for each cell */
};

static int in_line_order(const void *left, const void *right)
{
    const struct crossing *a = left, *b = right;
    return a->line != b->line ? a->line - b->line : (a->at > b->at) - (a->at < b->at);
}

/* A node in slots: x and y across the axis, and z along it. */
static struct vec seen_along(const struct filling *filling, int node, int axis)
{
    const struct lattice *lattice = &filling->heart->lattice;
    struct vec at =
        times(1 / lattice->spacing, minus(filling->surface->nodes.items[node], lattice->origin));
    return axis == 0 ? vec(at.y, at.z, at.x) : axis == 1 ? vec(at.z, at.x, at.y) : at;
}

static void cut_triangle(struct filling *filling, const int *corners, int axis)
{
    const int *stride = filling->heart->lattice.stride;
    struct vec at[3];
    for (int i = 0; i < 3; i++)
        at[i] = seen_along(filling, corners[i], axis);
    struct bounds box = bounds_with(bounds_with((struct bounds){at[0], at[0]}, at[1]), at[2]);
    for (int y = (int)ceil(box.low.y); y <= box.high.y; y++)
        for (int x = (int)ceil(box.low.x); x <= box.high.x; x++) {
            double areas[3];
            for (int i = 0; i < 3; i++)
                areas[i] = cross(minus(at[(i + 1) % 3], vec(x, y, 0)),
                                 minus(at[(i + 2) % 3], vec(x, y, 0)))
                               .z;
            if (areas[0] * areas[1] <= 0 || areas[0] * areas[2] <= 0)
                continue;
            struct crossing crossing = {.line = x * stride[(axis + 1) % 3] +
                                                y * stride[(axis + 2) % 3]};
            for (int i = 0; i < 3; i++) {
                double share = areas[i] / (areas[0] + areas[1] + areas[2]);
                double fires = filling->activation[corners[i]];
                crossing.at += share * at[i].z;
                crossing.timing.activation += share * fires;
                crossing.timing.activation_squared += share * fires * fires;
                crossing.timing.recovery +=
                    filling->recovery ? share * filling->recovery[corners[i]] : 0;
            }
            PUSH(&filling->scratch, filling->crossings, crossing);
        }
}

static void blend_in(struct blend *blend, const struct crossing *crossing, int at)
{
    double squared = 0.01 + (at - crossing->at) * (at - crossing->at),
           weight = 1 / (squared * squared);
    blend->weight += weight;
    blend->sum.activation += weight * crossing->timing.activation;
    blend->sum.activation_squared += weight * crossing->timing.activation_squared;
    blend->sum.recovery += weight * crossing->timing.recovery;
}

/* The first axis makes the cells. */
static void fill_between(struct filling *filling, const struct crossing *ends, int axis)
{
    struct heart *heart = filling->heart;
    for (int at = (int)ceil(ends[0].at); at < ends[1].at; at++) {
        int slot = ends[0].line + at * heart->lattice.stride[axis];
        if (axis == 0) {
            heart_add_muscle(filling->arena, heart, slot, (struct cell){.tissue = VENTRICLES});
            PUSH(&filling->scratch, filling->blends, {0});
        }
        for (int end = 0; end < 2 && heart->lattice.cells[slot] != NO_CELL; end++)
            blend_in(&filling->blends.items[heart->lattice.cells[slot]], &ends[end], at);
    }
}

static void fill_along(struct filling *filling, int axis)
{
    filling->crossings.count = 0;
    for (int i = 0; i < filling->surface->triangles.count; i++)
        cut_triangle(filling, filling->surface->triangles.items[i].corners, axis);
    struct crossing *crossings = filling->crossings.items;
    if (!crossings)
        return;
    qsort(crossings, filling->crossings.count, sizeof *crossings, in_line_order);
    for (int i = 0; i + 1 < filling->crossings.count; i++)
        if (crossings[i].line == crossings[i + 1].line)
            fill_between(filling, &crossings[i++], axis);
}

static int by_start(const void *left, const void *right)
{
    const struct pulse *a = left, *b = right;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start) : a->cell - b->cell;
}

/* As in ECGSIM, each time is that of the steepest slope, and it is potentials that vary linearly
 * between nodes. A blend of upstrokes is a slower one, by the variance of their times. */
static void add_pulses(const struct filling *filling, struct model *model)
{
    struct pulses *pulses = &model->activity.of[OF_VENTRICLES];
    for (int cell = 0; cell < filling->blends.count; cell++) {
        const struct blend *blend = &filling->blends.items[cell];
        struct properties tissue = model->settings.tissues[VENTRICLES];
        double fires = blend->sum.activation / blend->weight;
        double variance = fmax(blend->sum.activation_squared / blend->weight - fires * fires, 0);
        tissue.rise = sqrt(tissue.rise * tissue.rise + variance / RISE_VARIANCE);
        double start = fires - tissue.rise / 2;
        if (filling->recovery) {
            double to_steepest = blend->sum.recovery / blend->weight - start;
            tissue.fall = fmin(tissue.fall, to_steepest / STEEPEST_FALL);
            tissue.duration = to_steepest + (1 - STEEPEST_FALL) * tissue.fall;
        }
        pulses_add(filling->arena, pulses, cell, &tissue, start, tissue.duration);
    }
    if (pulses->list.count)
        qsort(pulses->list.items, pulses->list.count, sizeof(struct pulse), by_start);
}

bool fill_heart(struct arena *arena, const double *activation, const double *recovery,
                double spacing, struct model *model, struct yoke_status *status)
{
    const struct surface *surface = &model->body.heart;
    if (surface_volume(surface) / (spacing * spacing * spacing) > MOST_CELLS ||
        !heart_start(arena, &model->heart, surface_bounds(surface), spacing))
        return status_fail(
            status,
            "the heart in '%.150s' is past the limit of 5 million cells, in a box of "
            "33 million; use a wider --spacing, or check its --units",
            surface->name);
    struct filling filling = {.arena = arena,
                              .surface = surface,
                              .heart = &model->heart,
                              .activation = activation,
                              .recovery = recovery};
    for (int axis = 0; axis < 3; axis++)
        fill_along(&filling, axis);
    add_pulses(&filling, model);
    arena_free(&filling.scratch);
    return model->heart.muscle >= 100 ||
           status_fail(status,
                       "the heart in '%.150s' has room for only %d cells; use a finer --spacing, "
                       "or check its --units",
                       surface->name, model->heart.muscle);
}
