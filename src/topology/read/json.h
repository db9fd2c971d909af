/* The JSON files that yoke itself writes. */
#ifndef YOKE_TOPOLOGY_READ_JSON_H
#define YOKE_TOPOLOGY_READ_JSON_H

#include "topology/read/text.h"

#include <jansson.h>

bool is_json(const struct text *text);

/* Null if it is malformed, or if its "format" is not `format`. The caller releases it. */
json_t *json_of_format(const struct text *text, int format, struct yoke_status *status);

bool json_is_amount(const json_t *value);

/* The index of a string among `names`, or `otherwise`. */
int json_choice(const json_t *value, const char *const *names, int count, int otherwise);

#endif
