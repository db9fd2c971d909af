/* Writes a file's generated sources, and the commands that compile them.
 *
 * Kernels are files of their own so that each gets its instruction set and is optimised, whatever
 * the user's flags are, and so that no name in them can meet one of the user's. */
#ifndef YOKE_DRIVER_GENERATE_H
#define YOKE_DRIVER_GENERATE_H

#include "compiler/driver/jobs.h"

struct generator {
    struct build *build;
    const struct survey *survey;
    struct unit unit;
    struct jobs jobs;
    const char *headers; /* the text that the host's code starts with */
    const char *stem;    /* of the generated files' names */
    const char *folder;  /* in which they are compiled; it ends in a slash */
    bool unwritable;     /* -fyoke-emit's folder is, as has been said */
};

/* One of the objects that are joined. `job` is null if its source could not be written. */
struct part {
    const struct job *job;
    const char *object;
};

/* Fills in the names and the headers. Returns false if those or the scratch folder are unusable. */
bool generator_open(struct generator *generator);

/* Each adds a job. The scalar kernels' object also holds the loops' tables. */
struct part generate_host(struct generator *generator);
struct part generate_kernels(struct generator *generator, enum yoke_isa isa);

/* What only -fyoke-emit asks for: the IR, and the GPUs' sources. */
void generate_extras(struct generator *generator);

#endif
