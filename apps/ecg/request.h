/* What the command line asks for. */
#ifndef YOKE_ECG_REQUEST_H
#define YOKE_ECG_REQUEST_H

#include "ecg/geometry.h"
#include "ecg/result.h"

struct request {
    text_list cases, outs;
    struct geometry geometry;
    double spacing;
    long duration, map_every;
    bool json, print_case;
    enum need need;
};

/* Returns as flags_read does. */
int request_read(struct arena *arena, int argc, char **argv, struct request *request);

/* Finds what is wrong with the command line as a whole, and sets `need`. */
bool request_check(struct request *request, struct yoke_status *status);

const char *request_case_name(struct arena *arena, const struct request *request);

/* The normal case, as its cases and flags change it. */
bool request_settings(const struct request *request, struct settings *settings,
                      struct yoke_status *status);

#endif
