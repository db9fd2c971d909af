/* A server's address, as users write it: unix:PATH or tcp:HOST:PORT. */
#ifndef YOKE_REMOTE_WIRE_ADDRESS_H
#define YOKE_REMOTE_WIRE_ADDRESS_H

#include "base/status.h"

#include <netdb.h>
#include <sys/un.h>

enum { MOST_SERVERS = 16, ADDRESS_BYTES = 300 };

struct address {
    char text[ADDRESS_BYTES];
    bool is_local;
    struct sockaddr_un local;
    char host[256], port[6];
};

bool address_read(struct address *address, const char *text, struct yoke_status *status);

/* Reads a list with commas, or gives the user's own socket for null. Returns 0 on failure. */
int addresses_read(struct address addresses[MOST_SERVERS], const char *list,
                   struct yoke_status *status);

/* For TCP. The caller frees the result with freeaddrinfo. */
struct addrinfo *address_resolve(const struct address *address, struct yoke_status *status);

/* Its text, with the port that the system chose for `socket` in place of port 0. */
void address_as_bound(const struct address *address, int socket, char text[ADDRESS_BYTES]);

#endif
