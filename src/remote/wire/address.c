#include "remote/wire/address.h"

#include "base/common.h"

#include <stdio.h>
#include <stdlib.h>

static bool read_path(struct address *address, const char *path, struct yoke_status *status)
{
    address->is_local = true;
    address->local.sun_family = AF_UNIX;
    if (!*path || strlen(path) >= sizeof address->local.sun_path)
        return status_fail(status, "the path in '%s' must have 1 to %zu bytes", address->text,
                           sizeof address->local.sun_path - 1);
    memcpy(address->local.sun_path, path, strlen(path));
    return true;
}

static bool read_host(struct address *address, const char *host, struct yoke_status *status)
{
    const char *colon = strrchr(host, ':'), *port = colon ? colon + 1 : "";
    size_t digits = strspn(port, "0123456789");
    if (!digits || port[digits] || digits >= sizeof address->port ||
        strtol(port, NULL, 10) > UINT16_MAX)
        return status_fail(status, "'%s' must end in a port, as in tcp:HOST:7300", address->text);
    size_t length = colon - host;
    if (length >= 2 && *host == '[' && colon[-1] == ']') {
        host++;
        length -= 2;
    }
    if (!length || length >= sizeof address->host)
        return status_fail(status, "'%s' must name a host, as in tcp:0.0.0.0:%s", address->text,
                           port);
    memcpy(address->host, host, length);
    memcpy(address->port, port, digits);
    return true;
}

bool address_read(struct address *address, const char *text, struct yoke_status *status)
{
    memset(address, 0, sizeof *address);
    if (snprintf(address->text, sizeof address->text, "%s", text) >= (int)sizeof address->text)
        return status_fail(status, "the address '%.40s...' is too long", text);
    if (starts_with(text, "unix:"))
        return read_path(address, text + strlen("unix:"), status);
    if (starts_with(text, "tcp:"))
        return read_host(address, text + strlen("tcp:"), status);
    return status_fail(status, "'%s' is no address; use unix:PATH or tcp:HOST:PORT", text);
}

/* Never in /tmp, where another user could take the name first. */
static bool read_own(struct address *address, struct yoke_status *status)
{
    const char *runtime = getenv("XDG_RUNTIME_DIR"), *home = getenv("HOME");
    char text[sizeof address->text];
    if (runtime && *runtime)
        snprintf(text, sizeof text, "unix:%s/yoke.sock", runtime);
    else if (home && *home)
        snprintf(text, sizeof text, "unix:%s/.yoke.sock", home);
    else
        return status_fail(status, "there is no home for the usual socket; give an address");
    return address_read(address, text, status);
}

int addresses_read(struct address addresses[MOST_SERVERS], const char *list,
                   struct yoke_status *status)
{
    if (!list)
        return read_own(addresses, status);
    for (int count = 0; count < MOST_SERVERS; list++) {
        char text[sizeof addresses->text + 1];
        list += strspn(list, " ");
        int length = (int)strcspn(list, ",");
        snprintf(text, sizeof text, "%.*s", length, list);
        if (!address_read(&addresses[count++], text, status))
            return 0;
        if (!*(list += length))
            return count;
    }
    return status_fail(status, "a client can use at most %d servers", MOST_SERVERS);
}

struct addrinfo *address_resolve(const struct address *address, struct yoke_status *status)
{
    struct addrinfo *found = NULL, hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int error = getaddrinfo(address->host, address->port, &hints, &found);
    if (error)
        status_fail(status, "cannot find the host of %s: %s", address->text, gai_strerror(error));
    return error ? NULL : found;
}

void address_as_bound(const struct address *address, int socket, char text[ADDRESS_BYTES])
{
    struct sockaddr_storage bound;
    socklen_t bytes = sizeof bound;
    char *port = strrchr(memcpy(text, address->text, ADDRESS_BYTES), ':') + 1;
    if (!address->is_local && getsockname(socket, (struct sockaddr *)&bound, &bytes) == 0)
        getnameinfo((struct sockaddr *)&bound, bytes, NULL, 0, port, text + ADDRESS_BYTES - port,
                    NI_NUMERICSERV);
}
