/* The broker: it accepts clients, starts a worker for each, and shares the GPUs between them. */
#ifndef YOKE_REMOTE_BROKER_SERVE_H
#define YOKE_REMOTE_BROKER_SERVE_H

#include "remote/wire/address.h"

#include <sys/types.h>

struct serving {
    struct address addresses[MOST_SERVERS];
    int address_count;
    mode_t socket_mode;
    const char *tenants_file; /* may be null */
    struct address metrics;   /* with no text if there is none */
    double watchdog_s, drain_s;
};

/* Returns when it has drained. */
bool serve(const struct serving *serving, struct yoke_status *status);

#endif
