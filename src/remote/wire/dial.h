/* Connects to a server, proves who the client is, and takes the welcome. */
#ifndef YOKE_REMOTE_WIRE_DIAL_H
#define YOKE_REMOTE_WIRE_DIAL_H

#include "remote/wire/address.h"
#include "remote/wire/channel.h"
#include "remote/wire/key.h"
#include "remote/wire/protocol.h"

/* Where a client's libraries find what `yoke remote` was told. */
#define SERVER_VARIABLE "YOKE_SERVER"
#define KEY_VARIABLE "YOKE_KEY"

/* The socket alone. Returns -1 on failure. */
int dial_socket(const struct address *address, struct yoke_status *status);

/* `key` is null for the owner of a Unix socket. It returns what followed the welcome, in malloc's
 * memory and with a null byte after it. On failure it returns null, and the channel is closed. */
void *dial(struct channel *channel, const struct address *address, const struct key *key,
           enum purpose purpose, int gpu, size_t *bytes, struct yoke_status *status);

#endif
