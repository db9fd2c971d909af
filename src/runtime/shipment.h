/* The bytes that travel with one task, packed one move after another. */
#ifndef YOKE_RUNTIME_SHIPMENT_H
#define YOKE_RUNTIME_SHIPMENT_H

#include "runtime/worker.h"

/* As footprint_of, for some of a task's iterations, without the spans that stay. */
bool shipment_footprint(const struct task *task, struct yoke_range range,
                        struct footprint *footprint);

/* As mirror_admit. Returns false if what is left to move may reach unmapped memory. */
bool shipment_admit(struct mirror *mirror, struct footprint *footprint);

long shipment_bytes(const struct footprint *footprint); /* both ways */

void shipment_pack(const struct footprint *footprint, char *sent);
void shipment_unpack(const struct footprint *footprint, const char *sent, const char *received);

/* As shipment_unpack, for one move. Returns how many of the received bytes were its own. */
int64_t shipment_land(const struct move *move, const char *sent, const char *received);

#endif
