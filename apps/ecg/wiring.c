/* The built-in heart's conduction system, from the AV node to the Purkinje nets. */
#include "ecg/heart.h"
#include "ecg/shape.h"

/* In mm: a strand's cells, a net's knots, and its longest threads. */
static const double STRAND_CELL = 3, KNOT_GAP = 4, THREAD = 9;
static const double AV_NODE_LENGTH = 6, ACCESSORY_LENGTH = 10;

/* The nets leave the base bare, up to this level. */
static const double LEFT_NET_FROM = 0.06, RIGHT_NET_FROM = 0.12;

static const double EXIT_DELAY = 3; /* from a net into muscle */

struct wiring {
    struct arena *arena;
    struct heart *heart;
    const struct settings *settings;
};

static struct vec place_of(const struct wiring *wiring, int cell)
{
    return wiring->heart->cells.items[cell].place;
}

static int add_cell(struct wiring *wiring, struct vec place, enum tissue tissue)
{
    PUSH(wiring->arena, wiring->heart->cells,
         {.place = place, .tissue = tissue, .first_link = NO_CELL});
    return wiring->heart->cells.count - 1;
}

static void add_link(struct wiring *wiring, int from, int to, double delay)
{
    struct heart *heart = wiring->heart;
    if (from == NO_CELL || to == NO_CELL)
        return;
    PUSH(wiring->arena, heart->links, {to, heart->cells.items[from].first_link, delay});
    heart->cells.items[from].first_link = heart->links.count - 1;
}

/* Both ways, through `length` mm of the tissue. */
static void join(struct wiring *wiring, int a, int b, double length, enum tissue tissue)
{
    double speed = wiring->settings->tissues[tissue].speed;
    if (speed > 0) {
        add_link(wiring, a, b, length / speed);
        add_link(wiring, b, a, length / speed);
    }
}

/* Returns its last cell. */
static int add_strand(struct wiring *wiring, int from, struct vec to, enum tissue tissue)
{
    struct vec start = place_of(wiring, from), way = minus(to, start);
    int count = (int)ceil(length(way) / STRAND_CELL);
    for (int i = 1; i <= count; i++) {
        int next = add_cell(wiring, plus(start, times((double)i / count, way)), tissue);
        join(wiring, from, next, length(way) / count, tissue);
        from = next;
    }
    return from;
}

static struct vec site(double angle, double level, double depth)
{
    return to_body(shape_site((struct site){angle, level, depth}));
}

static void add_branch(struct wiring *wiring, int from, struct vec to, enum tissue tissue,
                       enum tissue net)
{
    int knot = heart_nearest(wiring->heart, to, net, net);
    if (knot != NO_CELL)
        join(wiring, add_strand(wiring, from, place_of(wiring, knot), tissue), knot, 0, tissue);
}

static bool lines_cavity(const struct wiring *wiring, int cell, enum chamber chamber)
{
    struct vec point = to_heart(place_of(wiring, cell));
    double spacing = wiring->heart->lattice.spacing;
    struct wall wall;
    return shape_in_blood(point, chamber, -spacing) && shape_wall(point, 2 * spacing, &wall) &&
           wall.level > (chamber == LEFT_VENTRICLE ? LEFT_NET_FROM : RIGHT_NET_FROM);
}

/* Knots lie evenly over the endocardium. Each is tied to those near it, and to its muscle. */
static void add_net(struct wiring *wiring, enum chamber chamber, enum tissue tissue, double entry)
{
    struct heart *heart = wiring->heart;
    int first = heart->cells.count;
    for (int cell = 0; cell < heart->muscle; cell++) {
        if (is_atrial(heart->cells.items[cell].tissue) || !lines_cavity(wiring, cell, chamber))
            continue;
        struct vec place = place_of(wiring, cell);
        int near = heart->cells.count - 1;
        while (near >= first && distance(place_of(wiring, near), place) >= KNOT_GAP)
            near--;
        if (near >= first)
            continue;
        int knot = add_cell(wiring, place, tissue);
        add_link(wiring, knot, cell, EXIT_DELAY);
        add_link(wiring, cell, knot, entry);
        for (int other = first; other < knot; other++)
            if (distance(place_of(wiring, other), place) < THREAD)
                join(wiring, knot, other, distance(place_of(wiring, other), place), tissue);
    }
}

/* A node, or an accessory path, is two cells: one at the atrial muscle, and the one returned. */
static int leave_atria(struct wiring *wiring, struct vec place, double length, enum tissue tissue)
{
    int atrial = heart_nearest(wiring->heart, place, ATRIA, ATRIA);
    int near = add_cell(wiring, place_of(wiring, atrial), tissue);
    int far = add_cell(wiring, place, tissue);
    join(wiring, atrial, near, 0, tissue);
    join(wiring, near, far, length, tissue);
    return far;
}

static int nearest_muscle(const struct wiring *wiring, struct site at)
{
    return heart_nearest(wiring->heart, to_body(shape_site(at)), VENTRICLES, BORDER_ZONE);
}

void heart_wire(struct arena *arena, struct heart *heart, const struct settings *settings)
{
    struct wiring *wiring = &(struct wiring){arena, heart, settings};
    add_net(wiring, LEFT_VENTRICLE, LEFT_PURKINJE, settings->left_entry);
    add_net(wiring, RIGHT_VENTRICLE, RIGHT_PURKINJE, settings->right_entry);

    int node = leave_atria(wiring, to_body(vec(-24, -12, -2)), AV_NODE_LENGTH, AV_NODE);
    int fork = add_strand(wiring, node, site(180, 0.1, 0.5), HIS_BUNDLE);
    heart->pacemakers[AV_NODE] = node;
    heart->pacemakers[HIS_BUNDLE] = fork;

    /* The left ventricle starts in three places, and the right near its anterior papillary muscle.
     */
    int left = add_strand(wiring, fork, site(180, 0.2, 0), LEFT_BUNDLE);
    add_branch(wiring, left, site(180, 0.45, 0), LEFT_BUNDLE, LEFT_PURKINJE);
    add_branch(wiring, left, site(55, 0.45, 0), ANTERIOR_FASCICLE, LEFT_PURKINJE);
    add_branch(wiring, left, site(305, 0.45, 0), POSTERIOR_FASCICLE, LEFT_PURKINJE);
    int right = add_strand(wiring, fork, site(175, 0.55, 1), RIGHT_BUNDLE);
    add_branch(wiring, right, site(175, 0.42, 1), RIGHT_BUNDLE, RIGHT_PURKINJE);
    add_branch(wiring, right, site(170, 0.42, 1.9), RIGHT_BUNDLE, RIGHT_PURKINJE);

    int target = nearest_muscle(wiring, settings->accessory);
    if (settings->tissues[ACCESSORY_PATH].speed > 0 && target != NO_CELL) {
        int end = leave_atria(wiring, place_of(wiring, target), ACCESSORY_LENGTH, ACCESSORY_PATH);
        join(wiring, end, target, 0, ACCESSORY_PATH);
    }
    heart->stimulated = nearest_muscle(wiring, settings->stimulus.site);
}
