/* Fills the built-in heart's walls with cells, each with its tissue, fibre and action potential. */
#include "ecg/heart.h"
#include "ecg/shape.h"

static const double SINUS_RADIUS = 4;

/* A wall must be this many cells thick to have no holes. */
static const double LEAST_WALL = 1.5;

static struct bounds heart_bounds(void)
{
    struct vec start = to_body(vec(0, 0, 0));
    struct bounds bounds = {start, start};
    for (const struct shell *shell = SHELLS; shell < SHELLS + CHAMBERS; shell++) {
        struct vec x = direction_to_body(vec(shell->outer.x, 0, 0));
        struct vec y = direction_to_body(vec(0, shell->outer.y, 0));
        struct vec z = direction_to_body(vec(0, 0, shell->outer.z));
        struct vec half =
            vec(length(vec(x.x, y.x, z.x)), length(vec(x.y, y.y, z.y)), length(vec(x.z, y.z, z.z)));
        bounds = bounds_with(bounds, plus(to_body(shell->centre), half));
        bounds = bounds_with(bounds, minus(to_body(shell->centre), half));
    }
    return bounds;
}

/* Ventricular fibres wind as a right-handed helix inside, and a left-handed one outside. */
static struct vec fibre_in(const struct wall *wall, double turn)
{
    struct vec around = unit(cross(vec(0, 0, 1), wall->outward));
    struct vec along = cross(wall->outward, around);
    double helix = radians(turn * (0.5 - wall->depth));
    return direction_to_body(plus(times(cos(helix), around), times(sin(helix), along)));
}

static struct cell ventricular_cell(const struct settings *settings, const struct wall *wall,
                                    struct vec point)
{
    /* The septum has endocardium on both sides, and the right wall has less room to differ. */
    double depth = wall->depth;
    if (wall->chamber == RIGHT_VENTRICLE)
        depth = 0.3 + 0.15 * depth;
    else if (shape_in_blood(plus(point, times(10, wall->outward)), RIGHT_VENTRICLE, 0))
        depth *= 0.3;
    return (struct cell){
        .tissue = VENTRICLES,
        .fibre = fibre_in(wall, settings->fibre_turn),
        .extra_duration =
            settings->wall_gradient * (0.5 - depth) + settings->apex_gradient * (0.5 - wall->level),
    };
}

/* High in the right atrium, where the superior vena cava enters. */
static void mark_sinus_node(struct heart *heart)
{
    const struct shell *atrium = &SHELLS[RIGHT_ATRIUM];
    struct vec top = plus(to_body(atrium->centre), times(atrium->outer.x, unit(vec(1, -5, 9))));
    heart->pacemakers[SINUS_NODE] = heart_nearest(heart, top, ATRIA, ATRIA);
    struct cell *cells = heart->cells.items;
    struct vec middle = cells[heart->pacemakers[SINUS_NODE]].place;
    for (int i = 0; i < heart->muscle; i++)
        if (cells[i].tissue == ATRIA && distance(cells[i].place, middle) < SINUS_RADIUS)
            cells[i].tissue = SINUS_NODE;
}

void heart_grow_muscle(struct arena *arena, struct heart *heart, const struct settings *settings,
                       double spacing)
{
    heart_start(arena, heart, heart_bounds(), spacing);
    struct vec infarct = shape_site(settings->infarct.site);
    double scar = settings->infarct.radius, border = scar > 0 ? scar + settings->infarct.border : 0;
    for (int slot = 0; slot < heart->lattice.slots; slot++) {
        struct vec point = to_heart(slot_place(&heart->lattice, slot));
        struct wall wall;
        if (!shape_wall(point, LEAST_WALL * spacing, &wall))
            continue;
        struct cell cell = {.tissue = ATRIA, .fibre = fibre_in(&wall, 0)};
        if (wall.chamber < LEFT_ATRIUM) {
            /* Scar neither conducts nor has a membrane potential, so it has no cells. */
            if (distance(point, infarct) < scar)
                continue;
            cell = ventricular_cell(settings, &wall, point);
            if (distance(point, infarct) < border)
                cell.tissue = BORDER_ZONE;
        }
        heart_add_muscle(arena, heart, slot, cell);
    }
    mark_sinus_node(heart);
}
