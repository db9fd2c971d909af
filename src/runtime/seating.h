/* Makes the ranks that have joined rank 0's workers: gives each its cores, and tries its link. */
#ifndef YOKE_RUNTIME_SEATING_H
#define YOKE_RUNTIME_SEATING_H

#include "schedule/cores.h"

#include <stdint.h>
#include <yoke/transport.h>

/* What each rank tells the others as it joins. */
struct greeting {
    struct seat seat;
    uint64_t visible_gpus, isa_cap;
    uint32_t named_devices; /* see inventory_matches */
};

/* Every rank calls it, with the greetings of all. */
void seat_ranks(const struct yoke_transport *transport, const struct greeting *all, int size);

#endif
