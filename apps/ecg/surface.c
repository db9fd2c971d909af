#include "ecg/surface.h"

#include "base/common.h"

struct ring {
    int first, count;
};

/* Walks round two rings at once, always along the one that has fallen behind. */
static void stitch(struct arena *arena, struct surface *surface, struct ring above,
                   struct ring below)
{
    int above_edges = above.count > 1 ? above.count : 0;
    int below_edges = below.count > 1 ? below.count : 0;
    for (int a = 0, b = 0; a < above_edges || b < below_edges;) {
        int top = above.first + a % above.count, bottom = below.first + b % below.count;
        bool along_top = b == below_edges ||
                         (a < above_edges && (2 * a + 1) * below.count < (2 * b + 1) * above.count);
        int next = along_top ? above.first + ++a % above.count : below.first + ++b % below.count;
        PUSH(arena, surface->triangles, {{top, bottom, next}});
    }
}

struct surface surface_sphere(struct arena *arena, int nodes)
{
    struct surface sphere = {.name = "a sphere"};
    int bands = (int)lround(0.95 * sqrt(nodes));
    double step = M_PI / bands, edge = cos(step / 2);
    struct ring above = {0, 1};
    PUSH(arena, sphere.nodes, {0, 0, 1});
    for (int band = 1; band <= bands; band++) {
        double covered = (edge - cos((band + 0.5) * step)) / (2 * edge);
        int end = band < bands ? 1 + (int)lround((nodes - 2) * covered) : nodes;
        struct ring ring = {sphere.nodes.count, end - sphere.nodes.count};
        for (int i = 0; i < ring.count; i++) {
            double angle = 2 * M_PI * i / ring.count, radius = sin(band * step);
            PUSH(arena, sphere.nodes, {radius * cos(angle), radius * sin(angle), cos(band * step)});
        }
        stitch(arena, &sphere, above, ring);
        above = ring;
    }
    return sphere;
}

struct bounds surface_bounds(const struct surface *surface)
{
    struct bounds bounds = {surface->nodes.items[0], surface->nodes.items[0]};
    for (int i = 1; i < surface->nodes.count; i++)
        bounds = bounds_with(bounds, surface->nodes.items[i]);
    return bounds;
}

double surface_volume(const struct surface *surface)
{
    const struct vec *nodes = surface->nodes.items;
    double volume = 0;
    for (int i = 0; i < surface->triangles.count; i++) {
        const int *corners = surface->triangles.items[i].corners;
        volume += dot(nodes[corners[0]], cross(nodes[corners[1]], nodes[corners[2]])) / 6;
    }
    return volume;
}

int surface_nearest_node(const struct surface *surface, struct vec point)
{
    const struct vec *nodes = surface->nodes.items;
    int nearest = 0;
    for (int i = 1; i < surface->nodes.count; i++)
        if (distance(nodes[i], point) < distance(nodes[nearest], point))
            nearest = i;
    return nearest;
}

/* A triangle as it is seen from a point. */
struct view {
    struct vec to[3];
    double range[3];
    double triple; /* six times the volume between the two */
};

static inline struct view view_of(const struct surface *surface, const int *corners,
                                  struct vec point)
{
    struct view view;
    for (int i = 0; i < 3; i++) {
        view.to[i] = minus(surface->nodes.items[corners[i]], point);
        view.range[i] = length(view.to[i]);
    }
    view.triple = dot(view.to[0], cross(view.to[1], view.to[2]));
    return view;
}

/* By van Oosterom and Strackee's formula. */
static inline double solid_angle(const struct view *view)
{
    const struct vec *to = view->to;
    const double *range = view->range;
    return 2 * atan2(view->triple, range[0] * range[1] * range[2] + dot(to[0], to[1]) * range[2] +
                                       dot(to[1], to[2]) * range[0] + dot(to[2], to[0]) * range[1]);
}

/* A basis function is its value under the point, which takes that share of the solid angle, and a
 * slope, whose integral becomes one of 1 / r along the edges. */
static void weigh_exactly(struct view view, double shares[3])
{
    /* Edge on, as from one of its own corners, a triangle covers nothing. */
    if (fabs(view.triple) <= 1e-7 * view.range[0] * view.range[1] * view.range[2] ||
        MIN(view.range[0], MIN(view.range[1], view.range[2])) < 1e-6)
        return;
    struct vec edges[3], along = {0}; /* each is opposite its corner */
    for (int i = 0; i < 3; i++) {
        int from = (i + 1) % 3, to = (i + 2) % 3;
        edges[i] = minus(view.to[to], view.to[from]);
        double side = length(edges[i]), ends = view.range[from] + view.range[to];
        along = plus(along, times(log((ends + side) / (ends - side)) / side, edges[i]));
    }
    struct vec normal = cross(edges[0], edges[1]);
    double angle = solid_angle(&view), scale = 1 / (4 * M_PI * dot(normal, normal));
    for (int i = 0; i < 3; i++) {
        double under = dot(cross(view.to[(i + 1) % 3], view.to[(i + 2) % 3]), normal);
        shares[i] = (under * angle + view.triple * dot(edges[i], along)) * scale;
    }
}

/* From a few sides away, the rule of the edges' midpoints does as well. Returns whether it is so.
 */
static bool weigh_from_afar(const struct vec *nodes, const int *corners, struct vec point,
                            double shares[3])
{
    struct vec to[3];
    for (int i = 0; i < 3; i++)
        to[i] = minus(nodes[corners[i]], point);
    struct vec one = minus(to[1], to[0]), other = minus(to[2], to[0]);
    if (dot(to[0], to[0]) < 5 * (dot(one, one) + dot(other, other)))
        return false;
    double falloffs[3], scale = dot(to[0], cross(one, other)) / (48 * M_PI);
    for (int i = 0; i < 3; i++) {
        struct vec middle = times(0.5, plus(to[(i + 1) % 3], to[(i + 2) % 3]));
        falloffs[i] = scale / (dot(middle, middle) * length(middle));
    }
    for (int i = 0; i < 3; i++)
        shares[i] = falloffs[(i + 1) % 3] + falloffs[(i + 2) % 3];
    return true;
}

void surface_weigh(const struct surface *surface, struct vec point, double factor, double *weights)
{
    for (int t = 0; t < surface->triangles.count; t++) {
        const int *corners = surface->triangles.items[t].corners;
        double shares[3] = {0};
        if (!weigh_from_afar(surface->nodes.items, corners, point, shares))
            weigh_exactly(view_of(surface, corners, point), shares);
        for (int i = 0; i < 3; i++)
            weights[corners[i]] += factor * shares[i];
    }
}

bool surface_encloses(const struct surface *surface, struct vec point)
{
    double angle = 0;
    for (int t = 0; t < surface->triangles.count; t++) {
        struct view view = view_of(surface, surface->triangles.items[t].corners, point);
        angle += solid_angle(&view);
    }
    return angle > 2 * M_PI;
}
