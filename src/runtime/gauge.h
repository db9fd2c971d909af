/* Tries the links from rank 0 to the other ranks, so that no data is sent on a wrong guess: behind
 * a slow link, one launch's data can take longer to move than the whole program to run. */
#ifndef YOKE_RUNTIME_GAUGE_H
#define YOKE_RUNTIME_GAUGE_H

#include <yoke/transport.h>

struct link_cost {
    double round_trip_s, byte_s;
};

/* On rank 0. It takes a few milliseconds on a fast link, and a few round trips on a slow one. */
struct link_cost gauge_link(const struct yoke_transport *transport, int rank);

/* On rank 0, once for each rank that echoes, whether or not its link was gauged. */
void gauge_release(const struct yoke_transport *transport, int rank);

/* On the other rank, until it is released. */
void gauge_echo(const struct yoke_transport *transport);

/* Whether rank 0 can take a long message from a rank on its host while that one does not poll.
 * That rank calls the second meanwhile. On a busy host the answer may be a needless no. */
bool gauge_pulls(const struct yoke_transport *transport, int rank);
void gauge_be_pulled(const struct yoke_transport *transport);

#endif
