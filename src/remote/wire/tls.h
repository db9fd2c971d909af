/* TLS 1.3 in which a tenant's key is the pre-shared key. It proves each end to the other, and an
 * exchange of fresh keys keeps old traffic secret. There are no certificates. */
#ifndef YOKE_REMOTE_WIRE_TLS_H
#define YOKE_REMOTE_WIRE_TLS_H

#include "remote/wire/channel.h"
#include "remote/wire/key.h"

enum { TLS_FIRST_BYTE = 0x16 };

bool tls_connect(struct channel *channel, const struct key *key);

/* `find_secret` is given a key that has only the name which the client claims. */
bool tls_accept(struct channel *channel, void (*find_secret)(struct key *key));

/* Reads many records at a time. Only for a channel that will never leave TLS. */
void tls_read_ahead(struct channel *channel);

#endif
