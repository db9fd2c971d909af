/* ECGSIM's files. Messages name the file and the line. */
#ifndef YOKE_ECG_READERS_H
#define YOKE_ECG_READERS_H

#include "ecg/body.h"

enum { MOST_SURFACE_NODES = 20000 };

/* A .tri file, in its own units, closed and wound outward. */
bool read_surface(struct arena *arena, const char *path, struct surface *surface,
                  struct yoke_status *status);

/* One time for each of `count` nodes: a column or a row, after "ROWS COLUMNS" or alone. */
bool read_times(const char *path, int count, double *times, struct yoke_status *status);

/* Rows of an electrode's name, and then a node of the torso or a point on it. `scale` turns the
 * point's units into the torso's. */
bool read_electrodes(const char *path, const struct surface *torso, double scale, int *electrodes,
                     struct yoke_status *status);

#endif
