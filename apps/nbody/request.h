/* What the command line asks for. */
#ifndef YOKE_NBODY_REQUEST_H
#define YOKE_NBODY_REQUEST_H

#include "common/flags.h"
#include "nbody/model.h"

extern const char *const METHOD_NAMES[METHODS + 1];

/* A number that was not given is NaN, and such a method is METHODS. */
struct request {
    const char *input; /* null for a Plummer sphere */
    long plummer, seed;
    struct model model;
    double until;
    text_list outputs;
    const char *snapshots, *checkpoint;
    double every, checkpoint_every_s;
    bool json;
};

/* Returns as flags_read does. */
int request_read(struct arena *arena, struct request *request, int argc, char **argv);

/* With the defaults filled in. */
struct model request_model(const struct request *request);

/* The first flag that is given in `wanted` and has another value in `actual`, or null. */
const char *model_conflict(const struct model *wanted, const struct model *actual);

#endif
