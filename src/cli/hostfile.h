/* Reads a list of hosts as people save it, which mpirun's own reader does not. */
#ifndef YOKE_CLI_HOSTFILE_H
#define YOKE_CLI_HOSTFILE_H

#include "base/arena.h"

#include <stdbool.h>
#include <yoke/status.h>

/* What the file does not tell is null or 0. */
struct host {
    const char *name, *user;
    int port, slots, most_slots;
};

/* Each once, in the file's order. */
struct hosts {
    struct host *items;
    int count;
};

/* A line is `[USER@]HOST[:SLOTS]`, and perhaps Open MPI's `KEY=VALUE` pairs; # starts a comment.
 * Both return null on failure. `path` is for messages. */
struct hosts *hostfile_read(struct arena *arena, const char *path, struct yoke_status *status);
struct hosts *hostfile_parse(struct arena *arena, const char *text, const char *path,
                             struct yoke_status *status);

const char *own_host_name(struct arena *arena);

/* Whether it is this machine, by its name or by an address. */
bool host_is_here(struct arena *arena, const struct host *host);

#endif
