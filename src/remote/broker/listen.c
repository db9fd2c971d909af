/* The sockets on which clients arrive. */
#include "remote/broker/broker.h"
#include "remote/wire/dial.h"

#include <errno.h>
#include <event2/listener.h>
#include <sys/stat.h>
#include <unistd.h>

static void on_client(struct evconnlistener *listener, int socket, struct sockaddr *peer, int bytes,
                      void *broker)
{
    (void)listener;
    client_arrive(broker, socket, peer, bytes);
}

static struct evconnlistener *listen_at(struct broker *broker, const void *place, socklen_t bytes)
{
    return evconnlistener_new_bind(broker->events, on_client, broker,
                                   LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC |
                                       LEV_OPT_REUSEABLE,
                                   SOMAXCONN, place, (int)bytes);
}

/* A socket that nobody listens on is what a killed server leaves. */
static void remove_if_stale(const struct address *address)
{
    struct stat file;
    if (lstat(address->local.sun_path, &file) != 0 || !S_ISSOCK(file.st_mode))
        return;
    int probe = dial_socket(address, &(struct yoke_status){0});
    if (probe >= 0)
        close(probe);
    else if (errno == ECONNREFUSED)
        unlink(address->local.sun_path);
}

static struct evconnlistener *listen_locally(struct broker *broker, const struct address *address)
{
    remove_if_stale(address);
    mode_t usual = umask(~broker->serving->socket_mode & 0777);
    struct evconnlistener *listener = listen_at(broker, &address->local, sizeof address->local);
    umask(usual);
    return listener;
}

static struct evconnlistener *open_one(struct broker *broker, const struct address *address,
                                       struct yoke_status *status)
{
    struct addrinfo *found = NULL;
    if (!address->is_local && !(found = address_resolve(address, status)))
        return NULL;
    struct evconnlistener *listener = found ? listen_at(broker, found->ai_addr, found->ai_addrlen)
                                            : listen_locally(broker, address);
    if (!listener)
        status_fail(status, "cannot listen on %s: %s", address->text, strerror(errno));
    if (found)
        freeaddrinfo(found);
    return listener;
}

static void announce(const struct broker *broker, int index)
{
    const struct address *address = &broker->serving->addresses[index];
    char text[sizeof address->text];
    address_as_bound(address, evconnlistener_get_fd(broker->listeners[index]), text);
    say("serving %d GPU%s on %s", broker->card_count, broker->card_count == 1 ? "" : "s", text);
}

bool listeners_open(struct broker *broker, struct yoke_status *status)
{
    for (int i = 0; i < broker->serving->address_count; i++)
        if (!(broker->listeners[i] = open_one(broker, &broker->serving->addresses[i], status)))
            return false;
    for (int i = 0; i < broker->serving->address_count; i++)
        announce(broker, i);
    return true;
}

void listeners_close(struct broker *broker)
{
    for (int i = 0; i < broker->serving->address_count; i++) {
        if (!broker->listeners[i])
            continue;
        evconnlistener_free(broker->listeners[i]);
        broker->listeners[i] = NULL;
        if (broker->serving->addresses[i].is_local)
            unlink(broker->serving->addresses[i].local.sun_path);
    }
}
