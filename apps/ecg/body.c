/* The built-in torso, lungs and blood. Each surface is a sphere's, pushed out along rays until it
 * leaves a solid. */
#include "ecg/body.h"

#include "ecg/shape.h"

static const struct vec TORSO_CENTRE = {0, 0, -40}, TORSO_RADII = {105, 165, 260};

struct solid {
    const char *name;
    int nodes;
    struct vec centre, radii; /* where the rays start, and how they are spread */
    bool (*holds)(struct vec point);
    struct vec (*place)(struct vec point); /* in the body; null if it is there already */
};

/* An ellipse squared off a little, and more towards the shoulders and the waist. */
static bool under_skin(struct vec point, double depth)
{
    struct vec at =
        shrunk(minus(point, TORSO_CENTRE), minus(TORSO_RADII, vec(depth, depth, depth)));
    double x = fabs(at.x), y = fabs(at.y), z = at.z * at.z;
    double girth = x * x * sqrt(x) + y * y * sqrt(y);
    return girth * girth + z * z * z < 1;
}

static bool in_torso(struct vec point)
{
    return under_skin(point, 0);
}

/* Beside the mediastinum, above the diaphragm, and clear of the ribs and the heart. */
static bool in_lung(struct vec point)
{
    return under_skin(point, 20) && fabs(point.y) > 25 && point.z > -55 + point.x / 4 &&
           reach(point, vec(-10, 0, -20), vec(100, 170, 200)) < 1 &&
           !shape_in_heart(to_heart(point), 9);
}

static bool in_heart(struct vec point)
{
    return shape_in_heart(point, 2.5);
}

static bool in_left_blood(struct vec point)
{
    return shape_in_blood(point, LEFT_VENTRICLE, 0.5);
}

/* The right cavity is a crescent, which no point sees all of. Unrolled from the septum, it is a
 * lens: x is the height above that, y the way round, and z as before. */
static struct vec rolled(struct vec point)
{
    const struct shell *left = &SHELLS[LEFT_VENTRICLE];
    double along = (point.z - left->centre.z) / left->outer.z, angle = point.y / left->outer.x;
    double radius = left->outer.x * sqrt(fmax(1 - along * along, 0)) + point.x;
    return vec(-radius * cos(angle), radius * sin(angle), point.z);
}

static bool in_right_blood(struct vec point)
{
    return shape_in_blood(rolled(point), RIGHT_VENTRICLE, 1);
}

static struct vec place_right_blood(struct vec point)
{
    return to_body(rolled(point));
}

static const struct solid TORSO = {"the torso",     400,      {15, 15, -10},
                                   {1.2, 1.4, 1.8}, in_torso, NULL};
static const struct solid HEART = {"the heart", 400, {-10, 0, 12}, {1, 1, 1.3}, in_heart, to_body};
static const struct solid LUNGS[] = {
    {"the left lung", 100, {-35, 90, 45}, {1, 0.8, 1.4}, in_lung, NULL},
    {"the right lung", 100, {-20, -95, 45}, {1, 0.8, 1.4}, in_lung, NULL},
};
static const struct solid BLOOD[] = {
    {"the left cavity", 140, {0, 0, 28}, {1, 1, 1.4}, in_left_blood, to_body},
    {"the right cavity", 140, {10, 3, 22}, {0.45, 1, 1}, in_right_blood, place_right_blood},
};

/* Each electrode is where the skin meets a level ray from the spine's line: its bearing in degrees
 * to the left, and its height. The limbs' are at their roots. */
static const struct {
    double bearing, height;
} ELECTRODE_SITES[ELECTRODES] = {
    [V1] = {-13, 22},         [V2] = {12, 22},        [V3] = {28, 0},
    [V4] = {44, -25},         [V5] = {66, -25},       [V6] = {90, -25},
    [RIGHT_ARM] = {-90, 150}, [LEFT_ARM] = {90, 150}, [LEFT_LEG] = {50, -260},
};

static struct vec leave(bool (*holds)(struct vec), struct vec from, struct vec way)
{
    struct vec step = times(3, unit(way));
    while (holds(plus(from, step)))
        from = plus(from, step);
    for (int i = 0; i < 10; i++) {
        step = times(0.5, step);
        from = holds(plus(from, step)) ? plus(from, step) : from;
    }
    return from;
}

static struct surface surface_of(struct arena *arena, const struct solid *solid)
{
    struct surface surface = surface_sphere(arena, solid->nodes);
    surface.name = solid->name;
    for (struct vec *node = surface.nodes.items; node < surface.nodes.items + solid->nodes;
         node++) {
        *node = leave(solid->holds, solid->centre, stretched(*node, solid->radii));
        *node = solid->place ? solid->place(*node) : *node;
    }
    surface_orient(&surface, &(struct yoke_status){0});
    return surface;
}

struct body body_build(struct arena *arena, const struct settings *settings)
{
    struct body body = {.heart = surface_of(arena, &HEART)};
    struct surface torso = surface_of(arena, &TORSO);
    for (int i = 0; i < ELECTRODES; i++) {
        double bearing = radians(ELECTRODE_SITES[i].bearing);
        struct vec site = leave(in_torso, vec(0, 0, ELECTRODE_SITES[i].height),
                                vec(cos(bearing), sin(bearing), 0));
        body.electrodes[i] = surface_nearest_node(&torso, site);
        torso.nodes.items[body.electrodes[i]] = site;
    }
    PUSH(arena, body.boundaries, {torso, 1});
    for (int side = 0; side < 2; side++) {
        body_add(arena, &body, surface_of(arena, &LUNGS[side]), settings->body.lungs);
        body_add(arena, &body, surface_of(arena, &BLOOD[side]), settings->body.blood);
    }
    return body;
}
