#include "remote/wire/ring.h"

#include "base/common.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* A long copy is shown in steps, so that the peer works on one while the next is made. */
enum { STEP_BYTES = 64 << 10 };

static struct ring_counter *peer_of(const struct ring_end *end)
{
    return end->writes ? &end->ring->read : &end->ring->written;
}

void ring_show(struct ring_end *end)
{
    struct ring_counter *own = end->writes ? &end->ring->written : &end->ring->read;
    if (end->shown == end->moved)
        return;
    atomic_store(&own->bytes, end->shown = end->moved);
    if (atomic_load(&own->awaited) && atomic_exchange(&own->awaited, 0))
        syscall(SYS_futex, &own->bytes, FUTEX_WAKE, 1, NULL, NULL, 0);
}

/* How much may be moved in one stretch. The peer's counter is read only when need be, since that
 * takes its cache line. */
static size_t stretch(struct ring_end *end, size_t wanted)
{
    uint32_t lead = end->writes ? RING_BYTES : 0;
    if (end->seen + lead == end->moved)
        end->seen = atomic_load_explicit(&peer_of(end)->bytes, memory_order_acquire);
    size_t to_edge = RING_BYTES - end->moved % RING_BYTES;
    return MIN(MIN(wanted, end->seen + lead - end->moved), MIN(to_edge, STEP_BYTES));
}

static size_t advance(struct ring_end *end, size_t count)
{
    end->moved += count;
    if (end->moved - end->shown >= STEP_BYTES)
        ring_show(end);
    return count;
}

size_t ring_put(struct ring_end *end, const void *bytes, size_t count)
{
    count = stretch(end, count);
    memcpy(end->ring->bytes + end->moved % RING_BYTES, bytes, count);
    return advance(end, count);
}

size_t ring_get(struct ring_end *end, void *bytes, size_t count)
{
    count = stretch(end, count);
    memcpy(bytes, end->ring->bytes + end->moved % RING_BYTES, count);
    return advance(end, count);
}

bool ring_has_changed(const struct ring_end *end)
{
    return atomic_load(&peer_of(end)->bytes) != end->seen;
}

void ring_sleep(const struct ring_end *end, double seconds)
{
    struct ring_counter *peer = peer_of(end);
    struct timespec most = {.tv_nsec = (long)(1e9 * MIN(seconds, 0.999))};
    atomic_store(&peer->awaited, 1);
    syscall(SYS_futex, &peer->bytes, FUTEX_WAIT, end->seen, &most, NULL, 0);
    atomic_store(&peer->awaited, 0);
}
