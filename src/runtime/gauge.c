#include "runtime/gauge.h"

#include "base/clock.h"
#include "base/common.h"
#include "runtime/cluster.h"

#include <stdlib.h>
#include <time.h>

enum { FIRST_BYTES = 1 << 14, MOST_BYTES = 1 << 20, TRIES = 3 };

/* More than an MPI sends at once, and far longer than taking that lasts. */
enum { PULLED_BYTES = 1 << 17, ABSENCE_NS = 3000000 };

/* A transfer that adds this much to a round trip tells the link's speed. */
static const double TELLING_S = 0.01;

static void send_whole(const struct yoke_transport *transport, int rank, const char *message,
                       size_t bytes)
{
    transport->send(rank, message, bytes);
    cluster_await_sent(rank);
}

static size_t receive_whole(const struct yoke_transport *transport, int rank, char *message)
{
    size_t bytes;
    for (double start_s = clock_seconds(); !(bytes = transport->probe(rank));)
        pause_since(start_s);
    transport->receive(rank, message, bytes);
    return bytes;
}

/* The best of a few, since a host may be busy; it stops at one that is `good_s` or better. */
static double time_echo(const struct yoke_transport *transport, int rank, char *message,
                        size_t bytes, double good_s)
{
    double best_s = 1e9;
    for (int i = 0; i < TRIES && best_s > good_s; i++) {
        double start_s = clock_seconds();
        send_whole(transport, rank, message, bytes);
        receive_whole(transport, rank, message);
        best_s = MIN(best_s, clock_seconds() - start_s);
    }
    return best_s;
}

struct link_cost gauge_link(const struct yoke_transport *transport, int rank)
{
    struct scratch memory = {0};
    char *message = memset(cluster_reserve(&memory, MOST_BYTES), 1, MOST_BYTES);
    time_echo(transport, rank, message, YOKE_MESSAGE_UNIT, 1); /* it connects, and wakes */
    struct link_cost cost = {time_echo(transport, rank, message, YOKE_MESSAGE_UNIT, 0), 0};
    double extra_s = 0;
    for (size_t bytes = FIRST_BYTES; bytes <= MOST_BYTES && extra_s <= TELLING_S; bytes *= 2) {
        extra_s = time_echo(transport, rank, message, bytes, cost.round_trip_s + TELLING_S) -
                  cost.round_trip_s;
        cost.byte_s = extra_s / (2 * (double)bytes);
    }
    free(memory.bytes);
    return cost;
}

/* A message that starts with 0 is the last. */
void gauge_release(const struct yoke_transport *transport, int rank)
{
    static const char LAST[YOKE_MESSAGE_UNIT];
    send_whole(transport, rank, LAST, sizeof LAST);
}

void gauge_echo(const struct yoke_transport *transport)
{
    struct scratch memory = {0};
    char *message = cluster_reserve(&memory, MOST_BYTES);
    for (size_t bytes; bytes = receive_whole(transport, 0, message), *message;)
        send_whole(transport, 0, message, bytes);
    free(memory.bytes);
}

bool gauge_pulls(const struct yoke_transport *transport, int rank)
{
    struct scratch memory = {0};
    double *back_at_s = memset(cluster_reserve(&memory, PULLED_BYTES), 0, PULLED_BYTES);
    gauge_release(transport, rank);
    receive_whole(transport, rank, memory.bytes);
    bool pulls = clock_seconds() < *back_at_s;
    free(memory.bytes);
    return pulls;
}

/* The message tells until when its sender is sure to be asleep. */
void gauge_be_pulled(const struct yoke_transport *transport)
{
    struct scratch memory = {0};
    double *back_at_s = memset(cluster_reserve(&memory, PULLED_BYTES), 0, PULLED_BYTES);
    receive_whole(transport, 0, memory.bytes);
    *back_at_s = clock_seconds() + 1e-9 * ABSENCE_NS;
    transport->send(0, memory.bytes, PULLED_BYTES);
    nanosleep(&(struct timespec){.tv_nsec = ABSENCE_NS}, NULL);
    cluster_await_sent(0);
    free(memory.bytes);
}
