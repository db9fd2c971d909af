/* Jansson, which a program loads only if it is to write a report or a trace. */
#ifndef YOKE_RUNTIME_JSON_H
#define YOKE_RUNTIME_JSON_H

#include "base/library.h"

#include <jansson.h>

#define JSON_CALLS(X)                                                                              \
    X(json_pack) X(json_string) X(json_array) X(json_array_append_new) X(json_dumpf) X(json_delete)

extern struct jansson {
    JSON_CALLS(LIBRARY_POINTER)
} json;

bool json_start(struct yoke_status *status);

/* JSON is UTF-8, which a file's name need not be. */
json_t *json_text(const char *bytes);

#endif
