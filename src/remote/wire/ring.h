/* A queue of bytes between two processes that share memory. Neither trusts the other: whatever
 * the peer writes into the counters, an end stays inside the ring. */
#ifndef YOKE_REMOTE_WIRE_RING_H
#define YOKE_REMOTE_WIRE_RING_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { RING_BYTES = 1 << 20 };

/* How many bytes one end has moved, and whether the other sleeps until that changes. */
struct ring_counter {
    _Alignas(128) atomic_uint bytes;
    _Alignas(128) atomic_uint awaited;
};

struct ring {
    struct ring_counter written, read;
    _Alignas(4096) char bytes[RING_BYTES];
};

struct ring_end {
    struct ring *ring;
    bool writes;
    uint32_t moved, shown; /* its own count, and what the peer has been told of it */
    uint32_t seen;         /* the peer's count at the last look */
};

/* These move what they can without waiting, and return how much. */
size_t ring_put(struct ring_end *end, const void *bytes, size_t count);
size_t ring_get(struct ring_end *end, void *bytes, size_t count);

/* Lets the peer see all that this end has moved. */
void ring_show(struct ring_end *end);

/* For an end that could move nothing: whether the peer has moved since, and a sleep until then. */
bool ring_has_changed(const struct ring_end *end);
void ring_sleep(const struct ring_end *end, double seconds);

#endif
