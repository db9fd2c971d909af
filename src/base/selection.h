/* YOKE_LOOPS: which loops may run as kernels. */
#ifndef YOKE_BASE_SELECTION_H
#define YOKE_BASE_SELECTION_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

/* A zeroed one picks every loop. */
struct selection {
    bool none;
    char entries[PATH_MAX];
};

bool selection_read(struct selection *selection, const char *value);

/* Also sets a bit in `named` for each entry that names the loop. */
bool selection_picks(const struct selection *selection, const char *file, int line,
                     uint64_t *named);

/* Warns of each entry whose bit is clear. */
void selection_warn_of_unused(const struct selection *selection, uint64_t named);

#endif
