/* A picture of a run: its orbits seen from +z, and its energy over time. */
#ifndef YOKE_NBODY_PLOT_H
#define YOKE_NBODY_PLOT_H

#include "nbody/run.h"

/* The run has had its last sample. */
bool plot_write(const char *path, const struct run *run, const char *title,
                struct yoke_status *status);

#endif
