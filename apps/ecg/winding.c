/* Checks that a surface is closed, and winds all its triangles one way. */
#include "ecg/surface.h"

#include "base/common.h"

#include <stdlib.h>

struct edge {
    int low, high, triangle;
    bool rises; /* whether its triangle runs from `low` to `high` */
};

struct neighbours {
    int count, triangles[3];
    bool clashes[3]; /* whether that one is wound the other way */
    int turn;        /* 1 to keep this one, -1 to reverse it, and 0 until that is known */
};

static int by_ends(const void *left, const void *right)
{
    const struct edge *a = left, *b = right;
    return a->low != b->low ? a->low - b->low : a->high - b->high;
}

static void meet(struct neighbours *all, const struct edge *own, const struct edge *other)
{
    struct neighbours *of = &all[own->triangle];
    of->triangles[of->count] = other->triangle;
    of->clashes[of->count++] = own->rises == other->rises;
}

static bool find_neighbours(struct arena *arena, const struct surface *surface,
                            struct neighbours *all, struct yoke_status *status)
{
    int count = 3 * surface->triangles.count;
    struct edge *edges = NEW_ARRAY(arena, struct edge, count);
    for (int i = 0; i < count; i++) {
        const int *corners = surface->triangles.items[i / 3].corners;
        int from = corners[i % 3], to = corners[(i + 1) % 3];
        edges[i] = (struct edge){MIN(from, to), MAX(from, to), i / 3, from < to};
    }
    qsort(edges, count, sizeof *edges, by_ends);
    for (int i = 0; i < count; i += 2) {
        int sharing = 1;
        while (i + sharing < count && !by_ends(&edges[i], &edges[i + sharing]))
            sharing++;
        if (sharing != 2)
            return status_fail(
                status, "the surface in '%.150s' %s: the edge from node %d to %d has %d %s, not 2",
                surface->name, sharing == 1 ? "is open" : "is not a simple closed one",
                edges[i].low + 1, edges[i].high + 1, sharing,
                sharing == 1 ? "triangle" : "triangles");
        meet(all, &edges[i], &edges[i + 1]);
        meet(all, &edges[i + 1], &edges[i]);
    }
    return true;
}

/* Spreads the first triangle's winding to all. */
static bool agree(struct arena *arena, const struct surface *surface, struct neighbours *all,
                  struct yoke_status *status)
{
    int *queue = NEW_ARRAY(arena, int, surface->triangles.count), reached = 1;
    all[0].turn = 1;
    for (int i = 0; i < reached; i++)
        for (int side = 0; side < 3; side++) {
            const struct neighbours *own = &all[queue[i]];
            int other = own->triangles[side], turn = own->clashes[side] ? -own->turn : own->turn;
            if (all[other].turn == -turn)
                return status_fail(status, "the surface in '%.150s' has no inside", surface->name);
            if (!all[other].turn)
                queue[reached++] = other;
            all[other].turn = turn;
        }
    return reached == surface->triangles.count ||
           status_fail(status, "the surface in '%.150s' is in pieces; give each its own file",
                       surface->name);
}

static void rewind_triangle(struct triangle *triangle, int turn)
{
    const int *corners = triangle->corners;
    int first = 0;
    for (int i = 1; i < 3; i++)
        first = corners[i] < corners[first] ? i : first;
    *triangle = (struct triangle){
        {corners[first], corners[(first + 3 + turn) % 3], corners[(first + 3 - turn) % 3]}};
}

bool surface_orient(struct surface *surface, struct yoke_status *status)
{
    struct arena scratch = {0};
    int count = surface->triangles.count;
    struct neighbours *all = NEW_ARRAY(&scratch, struct neighbours, count);
    bool ok =
        find_neighbours(&scratch, surface, all, status) && agree(&scratch, surface, all, status);
    for (int i = 0; ok && i < count; i++)
        rewind_triangle(&surface->triangles.items[i], all[i].turn);
    if (ok && surface_volume(surface) < 0)
        for (int i = 0; i < count; i++)
            rewind_triangle(&surface->triangles.items[i], -1);
    arena_free(&scratch);
    return ok;
}
