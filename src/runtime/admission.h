/* Sees that every rank can run what rank 0 will send it, and names the hosts that cannot. */
#ifndef YOKE_RUNTIME_ADMISSION_H
#define YOKE_RUNTIME_ADMISSION_H

#include <stdbool.h>
#include <yoke/transport.h>

/* Every rank calls it before any other exchange, and gets the same answer. Rank 0 says why not. */
bool admit_ranks(const struct yoke_transport *transport, int size);

#endif
