/* A stream of bytes both ways: over a socket, TLS or shared memory. One thread uses it at a time.
 */
#ifndef YOKE_REMOTE_WIRE_CHANNEL_H
#define YOKE_REMOTE_WIRE_CHANNEL_H

#include "remote/wire/ring.h"

enum { TLS_RECORD_BYTES = 16 << 10 };

struct channel {
    int socket;
    struct ssl_st *tls;
    struct ring *rings; /* two, or null */
    struct ring_end in, out;
    size_t held; /* small writes to a socket wait in `outgoing` for a flush */
    char outgoing[TLS_RECORD_BYTES];

    double deadline_s; /* 0 for none */
    double spin_s;     /* before it sleeps */
    int backoff, waits_before_spin;
    /* If set, it is called whenever nothing can move. It returns the longest that it may sleep. */
    double (*stalled)(void);
};

/* It takes over the socket. */
void channel_open(struct channel *channel, int socket);
void channel_close(struct channel *channel);
/* For the child of a fork, which must not use the channel again. */
void channel_disown(struct channel *channel);

/* These block, and fail when the peer is gone or the deadline has passed. */
bool channel_read(struct channel *channel, void *bytes, size_t count);
bool channel_write(struct channel *channel, const void *bytes, size_t count);
bool channel_flush(struct channel *channel);
bool channel_wait(struct channel *channel, bool reading);

/* Leaves a Unix socket, and any TLS on it, for shared memory. The worker offers it. */
bool channel_offer_memory(struct channel *channel);
bool channel_accept_memory(struct channel *channel);

/* Makes TCP send at once, and notice a peer whose host has vanished. */
void socket_tune(int socket);

#endif
