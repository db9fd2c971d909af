/* Each client's life: its connection, its worker, its deadlines and its end. */
#include "base/clock.h"
#include "remote/broker/broker.h"
#include "remote/wire/channel.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utlist.h>

/* Connections that have not proved who they are. */
enum { MOST_STRANGERS = 128 };

void client_log(const struct client *client, const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (client->card)
        say("%s's client (%s, worker %d, GPU %d) %s", client->tenant->terms.key.tenant,
            client->peer, client->worker, client->card->gpu.number, text);
    else
        say("a peer (%s) %s", client->peer, text);
}

static bool is_stranger(const struct client *client)
{
    return client->stage == STAGE_SILENT || client->stage == STAGE_GREETING;
}

static void client_free(struct client *client)
{
    if (client->card) {
        client->tenant->used_bytes -= client->used_bytes;
        client->card->used_bytes -= client->used_bytes;
    }
    DL_DELETE(client->broker->clients, client);
    free(client);
}

static void disconnect(struct client *client)
{
    if (client->event)
        event_free(client->event);
    epoll_ctl(client->broker->hang_ups, EPOLL_CTL_DEL, client->socket, NULL);
    close(client->socket);
    if (client->control >= 0)
        close(client->control);
    client->broker->refusals += is_stranger(client);
    client->stage = STAGE_ENDED;
    client->since_s = clock_seconds();
    client->awaits_memory = false;
    if (client->card) {
        client->tenant->clients--;
        client->card->clients--;
        fair_withdraw(&client->card->queue, &client->claim);
        turn_pass_on(client->card);
    }
}

/* A client with a worker stays listed until that has been reaped. Any other is freed. */
void client_end(struct client *client)
{
    if (client->stage == STAGE_ENDED)
        return;
    if (client->worker)
        kill(client->worker, SIGKILL);
    disconnect(client);
    if (!client->worker)
        client_free(client);
}

void clients_reap(struct broker *broker)
{
    int status;
    for (pid_t worker; (worker = waitpid(-1, &status, WNOHANG)) > 0;) {
        struct client *client;
        DL_SEARCH_SCALAR(broker->clients, client, worker, worker);
        if (!client)
            continue;
        bool was_killed =
            client->stage == STAGE_ENDED && WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
        if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_MALFORMED) {
            broker->refusals += client->card != NULL;
            client_log(client, "is refused: %s",
                       client->card      ? "it has sent a malformed call"
                       : client->has_key ? "its key is wrong, or it sent no hello"
                                         : "it is not a client of yoke");
        } else if (status && !was_killed) {
            broker->crashes++;
            client_log(client, "has lost its worker: %s",
                       WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it failed");
        }
        if (client->stage != STAGE_ENDED)
            disconnect(client);
        client_free(client);
    }
    reservations_retry(broker);
}

/* A worker that is stuck behind a kernel would not notice for itself. */
void clients_notice_hang_ups(struct broker *broker)
{
    for (struct epoll_event event; epoll_wait(broker->hang_ups, &event, 1, 0) == 1;)
        client_end(event.data.ptr);
}

void clients_enforce_deadlines(struct broker *broker)
{
    for (struct client *client = broker->clients, *next; client; client = next) {
        next = client->next;
        double waited_s = clock_seconds() - client->since_s;
        if (client->stage == STAGE_ENDED)
            continue;
        if (client->stage != STAGE_WORKING && waited_s > GREETING_S) {
            client_log(client, "is dropped: it has not said who it is in %d s", GREETING_S);
            client_end(client);
        } else if (client->card && client->card->queue.holder == &client->claim &&
                   waited_s > broker->serving->watchdog_s) {
            client_log(client, "is ended by the watchdog: its kernel has run for over %g s",
                       broker->serving->watchdog_s);
            broker->watchdog_kills++;
            client->tenant->meter.total_s += waited_s;
            client->card->meter.total_s += waited_s;
            client_end(client);
        }
    }
}

static void on_errand(int control, short what, void *context)
{
    (void)what;
    struct client *client = context;
    struct errand errand;
    ssize_t bytes = recv(control, &errand, sizeof errand, MSG_DONTWAIT);
    if (bytes == sizeof errand)
        errand_run(client, &errand);
    else if (bytes >= 0 || (errno != EAGAIN && errno != EINTR))
        event_del(client->event); /* the worker is ending, and will be reaped */
}

/* A fresh program, so that it inherits no other tenant's key or data. Its own process group keeps
 * a terminal's Ctrl-C from it, so that it can drain. */
static int spawn(struct client *client, int control)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, client->socket, CLIENT_FILE);
    posix_spawn_file_actions_adddup2(&actions, control, CONTROL_FILE);
    posix_spawn_file_actions_addclosefrom_np(&actions, CONTROL_FILE + 1);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    char *words[] = {"yoke-server", "worker", NULL};
    int error =
        posix_spawn(&client->worker, "/proc/self/exe", &actions, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static bool watch(struct client *client, int file, short what, event_callback_fn callback)
{
    if (client->event)
        event_free(client->event);
    client->event = event_new(client->broker->events, file, what, callback, client);
    return client->event && event_add(client->event, NULL) == 0;
}

static void on_first_bytes(int socket, short what, void *context)
{
    (void)what;
    struct client *client = context;
    char byte;
    int pair[2], error = 0;
    if (recv(socket, &byte, 1, MSG_PEEK) != 1) {
        client_end(client);
        return;
    }
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) != 0) {
        error = errno;
    } else {
        client->control = pair[0];
        client->stage = STAGE_GREETING;
        error = spawn(client, pair[1]);
        close(pair[1]);
    }
    /* libevent's own EV_CLOSED misses a connection that is reset. */
    struct epoll_event hang_up = {.events = EPOLLRDHUP, .data.ptr = client};
    if (error || !watch(client, client->control, EV_READ | EV_PERSIST, on_errand) ||
        epoll_ctl(client->broker->hang_ups, EPOLL_CTL_ADD, socket, &hang_up) != 0) {
        client_log(client, "gets no worker: %s", strerror(error ? error : errno));
        client_end(client);
    }
}

static void identify(struct client *client, const struct sockaddr *peer, int peer_bytes)
{
    struct ucred user = {.uid = (uid_t)-1};
    socklen_t bytes = sizeof user;
    if (peer->sa_family != AF_UNIX) {
        getnameinfo(peer, peer_bytes, client->peer, sizeof client->peer, NULL, 0, NI_NUMERICHOST);
        socket_tune(client->socket);
        return;
    }
    getsockopt(client->socket, SOL_SOCKET, SO_PEERCRED, &user, &bytes);
    client->is_owner = user.uid == geteuid() || user.uid == 0;
    snprintf(client->peer, sizeof client->peer, "process %d", user.pid);
}

/* The oldest stranger makes way, a silent one first, so that strangers cannot keep tenants out. */
static void make_room(struct broker *broker)
{
    struct client *victim = NULL;
    int count = 0;
    for (struct client *client = broker->clients; client; client = client->next) {
        count += is_stranger(client);
        if (is_stranger(client) && (!victim || client->stage < victim->stage))
            victim = client;
    }
    if (count >= MOST_STRANGERS)
        client_end(victim);
}

void client_arrive(struct broker *broker, int socket, const struct sockaddr *peer, int peer_bytes)
{
    make_room(broker);
    struct client *client = malloc(sizeof *client);
    if (!client) {
        close(socket);
        return;
    }
    *client = (struct client){
        .broker = broker, .since_s = clock_seconds(), .socket = socket, .control = -1};
    DL_APPEND(broker->clients, client);
    identify(client, peer, peer_bytes);
    if (!watch(client, socket, EV_READ, on_first_bytes))
        client_end(client);
}
