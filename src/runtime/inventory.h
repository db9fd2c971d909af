/* Loads the plug-ins, and lists the devices that they offer. */
#ifndef YOKE_RUNTIME_INVENTORY_H
#define YOKE_RUNTIME_INVENTORY_H

#include "base/settings.h"

#include <yoke/backend.h>
#include <yoke/transport.h>

enum { MAX_GPUS = 32 };

struct offer {
    const struct yoke_backend *backend;
    int index; /* within its kind */
    struct yoke_device_info info;
    const char *passed_over; /* why the settings leave it out, or null */
};

struct inventory {
    struct offer offers[MAX_GPUS];
    int count;
    int counts[GPU_KIND_COUNT];
    struct yoke_status why_none[GPU_KIND_COUNT];
};

/* With `everything`, it also looks for what the settings would leave out. */
void inventory_take(struct inventory *inventory, const struct settings *settings, bool everything);

/* Bit N is set if entry N of YOKE_DEVICES exists here. */
uint32_t inventory_matches(const struct inventory *inventory, const struct settings *settings);

/* Fails, naming the first entry whose bit is clear. */
bool inventory_check(const struct inventory *inventory, const struct settings *settings,
                     uint32_t matches, struct yoke_status *status);

/* `for_mpich`: the launcher is that of MPICH or its kin, whose handles are not Open MPI's. */
const char *transport_plugin(const struct settings *settings, bool for_mpich);
const struct yoke_transport *transport_load(const struct settings *settings, bool for_mpich,
                                            struct yoke_status *status);

#endif
