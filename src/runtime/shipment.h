/* The bytes that travel with one task, packed one move after another. */
#ifndef YOKE_RUNTIME_SHIPMENT_H
#define YOKE_RUNTIME_SHIPMENT_H

#include "runtime/worker.h"

/* Works out what must move, given what the task's mirror holds. Returns false if that has no bound
 * or may reach unmapped memory. Either way the footprint is to be freed. */
bool shipment_plan(struct task *task, struct footprint *footprint);

void shipment_pack(const struct footprint *footprint, char *sent);
void shipment_unpack(const struct footprint *footprint, const char *sent, const char *received);

/* Memory that is kept from task to task, since fresh pages cost more than filling them does. */
struct scratch {
    char *bytes;
    size_t capacity;
};

/* Loses the contents. Aligned as a window is. Returns null if memory ran out. */
char *scratch_reserve(struct scratch *scratch, size_t bytes);

#endif
