#include "remote/wire/dial.h"

#include "base/clock.h"
#include "remote/wire/tls.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* With no lingering, the server learns of a client's death even when its buffers are full. */
static int connect_to(const struct sockaddr *place, socklen_t bytes)
{
    const struct timeval patience = {.tv_sec = GREETING_S};
    const struct linger abrupt = {.l_onoff = 1};
    int line = socket(place->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0), failed;
    if (line < 0)
        return -1;
    setsockopt(line, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt(line, SOL_SOCKET, SO_LINGER, &abrupt, sizeof abrupt);
    socket_tune(line);
    while ((failed = connect(line, place, bytes)) && errno == EINTR)
        continue;
    if (!failed)
        return line;
    int error = errno == EINPROGRESS || errno == EAGAIN ? ETIMEDOUT : errno;
    close(line);
    errno = error;
    return -1;
}

int dial_socket(const struct address *address, struct yoke_status *status)
{
    int line = -1;
    struct addrinfo *found = NULL;
    if (address->is_local)
        line = connect_to((const struct sockaddr *)&address->local, sizeof address->local);
    else if (!(found = address_resolve(address, status)))
        return -1;
    for (const struct addrinfo *one = found; one && line < 0; one = one->ai_next)
        line = connect_to(one->ai_addr, one->ai_addrlen);
    if (line < 0)
        status_fail(status, "cannot reach the GPU server %s: %s", address->text, strerror(errno));
    if (found)
        freeaddrinfo(found);
    return line;
}

static bool check_welcome(const struct welcome *welcome, struct yoke_status *cause)
{
    if (memcmp(welcome->magic, PROTOCOL_MAGIC, sizeof welcome->magic) != 0 ||
        welcome->bytes > MOST_WELCOME_BYTES)
        return status_fail(cause, "it is not a yoke server");
    return welcome->version == PROTOCOL_VERSION ||
           status_fail(cause, "it speaks version %u of the protocol, and this client version %d",
                       welcome->version, PROTOCOL_VERSION);
}

static bool refusal(char *text, struct yoke_status *cause)
{
    for (char *at = text; *at; at++)
        *at = isprint((unsigned char)*at) ? *at : '?';
    return status_fail(cause, "%.200s", text);
}

static bool greet(struct channel *channel, const struct hello *hello, char **text, size_t *bytes,
                  struct yoke_status *cause)
{
    struct welcome welcome;
    status_fail(cause, "it does not answer");
    if (!channel_write(channel, hello, sizeof *hello) || !channel_flush(channel) ||
        !channel_read(channel, &welcome, sizeof welcome) || !check_welcome(&welcome, cause))
        return false;
    *bytes = welcome.bytes;
    if (!(*text = calloc(1, *bytes + 1)) || !channel_read(channel, *text, *bytes))
        return false;
    return !welcome.refused || refusal(*text, cause);
}

static bool prove(struct channel *channel, const struct key *key, struct yoke_status *cause)
{
    if (tls_connect(channel, key))
        return true;
    return clock_seconds() > channel->deadline_s
               ? status_fail(cause, "it does not answer")
               : status_fail(cause, "it does not accept this key of tenant %s", key->tenant);
}

void *dial(struct channel *channel, const struct address *address, const struct key *key,
           enum purpose purpose, int gpu, size_t *bytes, struct yoke_status *status)
{
    if (!key && !address->is_local) {
        status_fail(status, "%s needs a tenant's key; give --key FILE", address->text);
        return NULL;
    }
    int line = dial_socket(address, status);
    if (line < 0)
        return NULL;
    channel_open(channel, line);
    channel->deadline_s = clock_seconds() + GREETING_S;
    const struct hello hello = {PROTOCOL_MAGIC, PROTOCOL_VERSION, purpose, gpu};
    struct yoke_status cause;
    char *text = NULL;
    if ((key && !prove(channel, key, &cause)) || !greet(channel, &hello, &text, bytes, &cause) ||
        (purpose == PURPOSE_WORK && address->is_local && !channel_accept_memory(channel))) {
        status_fail(status, "cannot use the GPU server %s: %s", address->text, cause.message);
        channel_close(channel);
        free(text);
        return NULL;
    }
    if (!address->is_local)
        tls_read_ahead(channel);
    channel->deadline_s = 0;
    return text;
}
