/* Writes a file whole or not at all: a failure or a kill leaves what was there before. */
#ifndef YOKE_APPS_COMMON_OUTPUT_H
#define YOKE_APPS_COMMON_OUTPUT_H

#include "base/status.h"

#include <stdio.h>

struct output {
    FILE *file;
    const char *path;
    char *target, *draft; /* null for a device or a pipe, which is written directly */
};

/* Messages name the path. */
bool output_open(struct output *output, const char *path, struct yoke_status *status);

/* Puts the file on the disk under its name, unless any write to it has failed. */
bool output_close(struct output *output, struct yoke_status *status);

/* Whether `path` could be written, to learn before a long run. It leaves nothing behind. */
bool output_probe(const char *path, struct yoke_status *status);

/* In any letter case. `extension` includes the dot. */
bool has_extension(const char *path, const char *extension);

#endif
