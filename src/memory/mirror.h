/* What another memory holds during one launch, so that its later chunks skip what it has.
 *
 * No iteration reads what another writes, so a copy stays good until the launch ends. */
#ifndef YOKE_MEMORY_MIRROR_H
#define YOKE_MEMORY_MIRROR_H

#include "memory/footprint.h"

enum { WINDOW_ALIGNMENT = 256, MOST_HELD = 16 };

/* The host addresses that one buffer stands for. It starts on a multiple of the alignment. */
struct window {
    int64_t address, bytes;
};

/* A zeroed mirror holds nothing. */
struct mirror {
    struct window windows[YOKE_MAX_ARRAYS]; /* by span */
    struct move held[MOST_HELD];
    int held_count;
};

/* Moves the windows to cover the footprint, and drops from it what the memory already has. A
 * window that moves or grows loses its contents. */
void mirror_admit(struct mirror *mirror, struct footprint *footprint);

#endif
