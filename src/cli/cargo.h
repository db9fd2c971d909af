/* What a host that shares no disk is sent: yoke, its plug-ins, the program, and the libraries of
 * those that no system would have. It is laid out as an installation is. */
#ifndef YOKE_CLI_CARGO_H
#define YOKE_CLI_CARGO_H

#include "cli/launcher.h"

struct cargo {
    struct arena *arena;
    const char *scratch;
    const char *program;      /* its absolute path here, or null */
    LIST(const char *) files; /* likewise, all of them */
    const char *checksums;    /* of those, as sha256sum prints them */
};

/* `job` may have no program. */
bool cargo_gather(struct cargo *cargo, const struct job *job, struct yoke_status *status);

/* A line with a number of bytes, then a tar archive of that size. Null on failure. */
const char *cargo_pack(const struct cargo *cargo, size_t *bytes, struct yoke_status *status);

/* In a yoke that was shipped: the copy of `program` that came with it. Elsewhere null. */
const char *cargo_program(struct arena *arena, const char *program);

#endif
