/* The bytes that go to another rank with a task. Long runs travel as parcels, straight from the
 * program's memory into that rank's windows; the rest is packed into the request. */
#ifndef YOKE_RUNTIME_FREIGHT_H
#define YOKE_RUNTIME_FREIGHT_H

#include "memory/footprint.h"

#include <stddef.h>
#include <yoke/transport.h>

/* The parcels that are under way. A zeroed one has none. */
struct freight {
    struct yoke_parcel **parcels;
    int count, capacity;
};

size_t freight_packed_bytes(const struct footprint *footprint);

/* On rank 0. The first fills the request, and the second follows it. */
void freight_pack(const struct footprint *footprint, char *packed);
void freight_send(struct freight *freight, const struct yoke_transport *transport, int rank,
                  const struct footprint *footprint);

/* On rank 0, as shipment_unpack. */
void freight_land(const struct footprint *footprint, const char *packed, const char *results);

/* On the other rank, where each span lies `shifts[span]` bytes from rank 0's. Both wait. */
void freight_receive(const struct yoke_transport *transport, const struct footprint *footprint,
                     const char *packed, const int64_t *shifts);
void freight_discard(const struct yoke_transport *transport, const struct footprint *footprint);

bool freight_has_arrived(struct freight *freight, const struct yoke_transport *transport);

#endif
