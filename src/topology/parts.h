/* The files that the recorder's ranks leave, one each, so that they need no message of their own.
 *
 * A part is RANK.json: {"ranks": N, "host": "...", "device": D, "devices": N, "flows": [...]}.
 * `device` is the CUDA device that it opened, of `devices` that it saw, or -1. */
#ifndef YOKE_TOPOLOGY_PARTS_H
#define YOKE_TOPOLOGY_PARTS_H

#include "base/arena.h"
#include "base/status.h"

#include <stdio.h>

/* The variable that names their folder. */
#define PARTS_FOLDER "YOKEPLACE_PARTS"

struct parts_summary {
    int ranks, nodes;
    double bytes;
};

/* Writes the recording that they make together. */
bool parts_join(struct arena *arena, const char *folder, FILE *file, struct parts_summary *summary,
                struct yoke_status *status);

#endif
