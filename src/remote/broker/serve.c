/* The broker's life: starting, its clock, its signals and draining. */
#include "base/clock.h"
#include "remote/broker/broker.h"

#include <event2/http.h>
#include <signal.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/epoll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utlist.h>

static bool set_terms(struct broker *broker, const struct terms *terms)
{
    struct tenant *tenant = broker->tenants;
    while (tenant && strcasecmp(tenant->terms.key.tenant, terms->key.tenant) != 0)
        tenant = tenant->next;
    if (!tenant) {
        if (!(tenant = calloc(1, sizeof *tenant)))
            return false;
        LL_APPEND(broker->tenants, tenant);
    }
    tenant->is_listed = true;
    tenant->terms = *terms;
    for (int i = 0; i < broker->card_count; i++)
        fair_set_terms(&broker->cards[i].queue, &tenant->flows[i], terms->weight, terms->priority);
    return true;
}

static bool keeps_its_key(const struct roster *roster, const struct key *key)
{
    for (int i = 0; i < roster->count; i++)
        if (strcasecmp(roster->tenants[i].key.tenant, key->tenant) == 0)
            return memcmp(roster->tenants[i].key.secret, key->secret, KEY_BYTES) == 0;
    return false;
}

static void revoke_keys(struct broker *broker, const struct roster *roster)
{
    for (struct tenant *tenant = broker->tenants->next; tenant; tenant = tenant->next)
        tenant->is_listed = keeps_its_key(roster, &tenant->terms.key);
    for (struct client *client = broker->clients; client; client = client->next) {
        if (client->tenant && !client->tenant->is_listed && client->stage != STAGE_ENDED) {
            client_log(client, "is ended: its key has left the tenants file");
            client_end(client);
        }
    }
}

static bool read_tenants(struct broker *broker, struct yoke_status *status)
{
    const char *path = broker->serving->tenants_file;
    struct roster roster = {0};
    struct stat file;
    if (path && !roster_read(&roster, path, status))
        return false;
    if (path && stat(path, &file) == 0 && file.st_mode & S_IROTH)
        say("warning: every user can read the keys in '%s'; run chmod 600 on it", path);
    struct terms owner = usual_terms();
    owner.most_clients = MOST_CLIENTS;
    bool ok = key_set_tenant(&owner.key, OWNER, status) && set_terms(broker, &owner);
    if (ok)
        revoke_keys(broker, &roster);
    for (int i = 0; i < roster.count && ok; i++)
        ok = set_terms(broker, &roster.tenants[i]);
    return ok || status_fail(status, "out of memory");
}

static void meter_tick(struct meter *meter, double elapsed_s)
{
    meter->recent = (meter->total_s - meter->total_before_s) / elapsed_s;
    meter->total_before_s = meter->total_s;
}

static void tick_meters(struct broker *broker)
{
    double elapsed_s = clock_seconds() - broker->metered_s;
    if (elapsed_s < 1)
        return;
    broker->metered_s += elapsed_s;
    for (struct tenant *tenant = broker->tenants; tenant; tenant = tenant->next)
        meter_tick(&tenant->meter, elapsed_s);
    for (int i = 0; i < broker->card_count; i++)
        meter_tick(&broker->cards[i].meter, elapsed_s);
}

static void go_on_draining(struct broker *broker)
{
    if (broker->drain_end_s <= 0)
        return;
    for (struct client *client = broker->clients, *next; client; client = next) {
        next = client->next;
        if (client->stage == STAGE_SILENT || clock_seconds() >= broker->drain_end_s)
            client_end(client);
    }
    if (!broker->clients)
        event_base_loopbreak(broker->events);
}

static void on_tick(int unused, short what, void *broker)
{
    (void)unused, (void)what;
    clients_enforce_deadlines(broker);
    reservations_retry(broker);
    tick_meters(broker);
    go_on_draining(broker);
}

static void on_hang_up(int unused, short what, void *broker)
{
    (void)unused, (void)what;
    clients_notice_hang_ups(broker);
}

static void start_draining(struct broker *broker)
{
    int working = 0;
    for (int i = 0; i < broker->card_count; i++)
        working += broker->cards[i].clients;
    double patience_s = broker->drain_end_s > 0 ? 0 : broker->serving->drain_s;
    broker->drain_end_s = clock_seconds() + patience_s;
    listeners_close(broker);
    if (working)
        say("draining: %d client%s may go on for %g s", working, working == 1 ? "" : "s",
            patience_s);
}

static void on_signal(int number, short what, void *context)
{
    (void)what;
    struct broker *broker = context;
    struct yoke_status status;
    if (number == SIGCHLD)
        clients_reap(broker);
    else if (number != SIGHUP)
        start_draining(broker);
    else if (read_tenants(broker, &status))
        say("read the tenants again");
    else
        say("%s; the tenants stay as they were", status.message);
    go_on_draining(broker);
}

static bool run(struct broker *broker, struct yoke_status *status)
{
    struct event_base *base = broker->events;
    struct event *events[] = {
        event_new(base, -1, EV_PERSIST, on_tick, broker),
        event_new(base, broker->hang_ups, EV_READ | EV_PERSIST, on_hang_up, broker),
        evsignal_new(base, SIGCHLD, on_signal, broker),
        evsignal_new(base, SIGHUP, on_signal, broker),
        evsignal_new(base, SIGINT, on_signal, broker),
        evsignal_new(base, SIGTERM, on_signal, broker)};
    const struct timeval tick = {.tv_usec = 100000};
    bool ok = true;
    for (int i = 0; i < COUNT(events); i++)
        ok = ok && events[i] && event_add(events[i], i == 0 ? &tick : NULL) == 0;
    struct evhttp *metrics = NULL;
    ok = ok && (!*broker->serving->metrics.text || (metrics = metrics_open(broker, status))) &&
         listeners_open(broker, status) && event_base_dispatch(base) == 0;
    listeners_close(broker);
    if (metrics)
        evhttp_free(metrics);
    for (int i = 0; i < COUNT(events); i++)
        if (events[i])
            event_free(events[i]);
    return ok;
}

bool serve(const struct serving *serving, struct yoke_status *status)
{
    /* These two come first, so that no client's descriptor is one that a worker is started with. */
    struct broker broker = {.serving = serving,
                            .events = event_base_new(),
                            .hang_ups = epoll_create1(EPOLL_CLOEXEC),
                            .metered_s = clock_seconds()};
    signal(SIGPIPE, SIG_IGN);
    status_fail(status, "cannot wait for events");
    bool ok = broker.events && broker.hang_ups >= 0 && cards_find(&broker, status) &&
              read_tenants(&broker, status) && run(&broker, status);
    for (struct tenant *tenant = broker.tenants, *next; tenant; tenant = next) {
        next = tenant->next;
        free(tenant);
    }
    close(broker.hang_ups);
    if (broker.events)
        event_base_free(broker.events);
    return ok;
}
