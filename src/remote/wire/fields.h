/* Reads the INI text of the tenants file and of key files. Both open with `format = 1`. */
#ifndef YOKE_REMOTE_WIRE_FIELDS_H
#define YOKE_REMOTE_WIRE_FIELDS_H

#include "base/status.h"

enum { FIELDS_FORMAT = 1 };

/* A section's own line comes as a field whose name is null. */
struct field {
    const char *section, *name, *value;
};

typedef bool field_taker(void *context, const struct field *field, struct yoke_status *status);

/* It stops at the first failure, whose message gains the file and the line. */
bool fields_read(const char *path, field_taker *take, void *context, struct yoke_status *status);

#endif
