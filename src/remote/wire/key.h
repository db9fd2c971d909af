/* A tenant's name and key, and the key file that carries them to a client. */
#ifndef YOKE_REMOTE_WIRE_KEY_H
#define YOKE_REMOTE_WIRE_KEY_H

#include "base/status.h"

#include <stdio.h>

enum { KEY_BYTES = 32, LONGEST_TENANT = 32 };

struct key {
    char tenant[LONGEST_TENANT + 1];
    unsigned char secret[KEY_BYTES];
};

/* Names are letters, digits and ".-_", so they are safe in any file, label or line of a log. */
bool key_set_tenant(struct key *key, const char *name, struct yoke_status *status);
bool key_set_secret(struct key *key, const char *hex, struct yoke_status *status);
void key_print_secret(FILE *file, const struct key *key);

void key_file_print(FILE *file, const struct key *key);

/* If `tenant` is not null, the file must be that tenant's. */
bool key_file_read(struct key *key, const char *path, const char *tenant,
                   struct yoke_status *status);

#endif
