/* The broker's state, and what its files give each other. It is one thread around libevent. */
#ifndef YOKE_REMOTE_BROKER_BROKER_H
#define YOKE_REMOTE_BROKER_BROKER_H

#include "remote/broker/serve.h"
#include "remote/broker/tenants.h"
#include "remote/share/control.h"

#include <event2/event.h>

/* A count of GPU time, and the part of the last second that it took. */
struct meter {
    double total_s, total_before_s, recent;
};

struct tenant {
    struct tenant *next;
    struct terms terms;
    bool is_listed; /* one that has left the file stays, so that its counts never fall */
    struct flow flows[MOST_GPUS];
    struct meter meter;
    uint64_t used_bytes;
    int clients;
};

struct card {
    struct gpu gpu;
    struct fair_queue queue;
    struct meter meter;
    uint64_t used_bytes;
    int clients;
};

enum stage {
    STAGE_SILENT,   /* it has sent nothing, and has no worker */
    STAGE_GREETING, /* its worker is finding out who it is */
    STAGE_WORKING,
    STAGE_LEAVING, /* it has had the status, or a refusal */
    STAGE_ENDED,   /* its worker has been killed, but may still hold memory */
};

struct client {
    struct claim claim; /* first, so that a claim leads to its client */
    struct client *prev, *next;
    struct broker *broker;
    enum stage stage;
    double since_s; /* when its stage began or, while it holds the turn, its last report */
    int socket, control;
    struct event *event; /* of the socket while it is silent, and then of `control` */
    pid_t worker;
    char peer[64];
    bool is_owner, has_key;
    struct tenant *tenant; /* until it is admitted, only the one that it claims to be */
    struct card *card;     /* null until it is admitted to work */
    uint64_t used_bytes;
    bool awaits_memory;
    uint64_t awaited_bytes;
};

struct broker {
    const struct serving *serving;
    struct event_base *events;
    struct evconnlistener *listeners[MOST_SERVERS];
    int hang_ups; /* an epoll set of the clients' sockets */
    struct card cards[MOST_GPUS];
    int card_count;
    struct tenant *tenants; /* the owner first */
    struct client *clients; /* oldest first */
    double metered_s;
    double drain_end_s; /* 0 unless it is draining */
    uint64_t refusals, watchdog_kills, crashes;
};

/* cards.c */
bool cards_find(struct broker *broker, struct yoke_status *status);
/* Fills `gpus` as the welcome lists them. */
void cards_list(const struct broker *broker, int first, struct gpu *gpus);

/* clients.c */
void client_arrive(struct broker *broker, int socket, const struct sockaddr *peer, int peer_bytes);
void client_end(struct client *client);
void clients_reap(struct broker *broker);
void clients_notice_hang_ups(struct broker *broker);
void clients_enforce_deadlines(struct broker *broker);
/* A line in the log, after the client's description. */
void client_log(const struct client *client, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* errands.c */
void errand_run(struct client *client, const struct errand *errand);
void turn_pass_on(struct card *card);
void reservations_retry(struct broker *broker);

/* listen.c */
bool listeners_open(struct broker *broker, struct yoke_status *status);
void listeners_close(struct broker *broker);

/* figures.c. A tenant sees only its own row, and the owner all. Returns malloc's memory. */
char *figures_as_json(const struct broker *broker, const struct tenant *reader);
struct evhttp *metrics_open(struct broker *broker, struct yoke_status *status);

#endif
