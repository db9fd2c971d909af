/* The buffers that a rank other than 0 keeps for rank 0's resident data, and its errands on them.
 * They are to this rank's own GPUs what the program's memory is to rank 0's. */
#ifndef YOKE_RUNTIME_SERVE_ERRAND_H
#define YOKE_RUNTIME_SERVE_ERRAND_H

#include "runtime/protocol.h"

char *served_lodging(int number);

/* Returns false if memory ran out. */
bool serve_errand(const struct yoke_transport *transport, const struct errand_request *request);

#endif
