/* The tenants file: who may use the server, and on what terms. */
#ifndef YOKE_REMOTE_BROKER_TENANTS_H
#define YOKE_REMOTE_BROKER_TENANTS_H

#include "remote/share/fair.h"
#include "remote/wire/key.h"

#include <stdint.h>

enum { MOST_TENANTS = 256, MOST_CLIENTS = 256 };
#define NO_QUOTA UINT64_MAX

/* Whoever runs the server, and root, use its Unix socket under this name, with no key. */
#define OWNER "owner"

extern const char *const PRIORITY_NAMES[PRIORITY_COUNT];

struct terms {
    struct key key;
    double weight;
    enum priority priority;
    uint64_t memory_bytes; /* over all of the server's GPUs */
    int most_clients;
};

struct roster {
    struct terms tenants[MOST_TENANTS];
    int count;
};

/* Weight 1, normal priority and no quota. */
struct terms usual_terms(void);

/* Sets one field from its text, as the file and the flags give it. */
bool terms_set(struct terms *terms, const char *name, const char *value,
               struct yoke_status *status);

bool roster_read(struct roster *roster, const char *path, struct yoke_status *status);

/* Gives the tenant a new secret, prints its key file, and adds it to the file, which need not
 * exist. */
bool roster_add(const char *path, struct terms *terms, FILE *key_file, struct yoke_status *status);

#endif
