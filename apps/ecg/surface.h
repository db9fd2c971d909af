/* Closed surfaces of triangles. */
#ifndef YOKE_ECG_SURFACE_H
#define YOKE_ECG_SURFACE_H

#include "base/arena.h"
#include "base/status.h"
#include "ecg/vec.h"

struct triangle {
    int corners[3]; /* anticlockwise, seen from outside */
};

struct surface {
    const char *name; /* for messages */
    LIST(struct vec) nodes;
    LIST(struct triangle) triangles;
};

/* A sphere of radius 1, with that many nodes evenly spread, and so 2 * nodes - 4 triangles. */
struct surface surface_sphere(struct arena *arena, int nodes);

struct bounds surface_bounds(const struct surface *surface);
double surface_volume(const struct surface *surface);
int surface_nearest_node(const struct surface *surface, struct vec point);

/* Adds to each node's weight `factor` times the part of the sphere that its linear basis function
 * covers, seen from the point. The parts sum to 1 inside the surface, and to 0 outside. */
void surface_weigh(const struct surface *surface, struct vec point, double factor, double *weights);

bool surface_encloses(const struct surface *surface, struct vec point);

/* winding.c: turns every triangle outward and starts it at its lowest node, so that a file's
 * winding leaves no trace. Fails unless the surface is closed. Messages count nodes from 1. */
bool surface_orient(struct surface *surface, struct yoke_status *status);

#endif
