/* Answers workers: keys, admission, turns and quotas. */
#include "base/clock.h"
#include "remote/broker/broker.h"

#include <math.h>
#include <openssl/rand.h>
#include <signal.h>
#include <stdlib.h>
#include <strings.h>

/* How long a tenant's new allocations wait for a killed worker of its own to give memory back. */
static const double DYING_S = 5;

/* A worker that takes no answer is killed, and ends as any other does when it is reaped. */
static void answer(const struct client *client, const void *bytes, size_t count)
{
    if (send(client->control, bytes, count, MSG_DONTWAIT | MSG_NOSIGNAL) < 0)
        kill(client->worker, SIGKILL);
}

static void give_verdict(const struct client *client, bool allowed)
{
    uint64_t quota = client->tenant->terms.memory_bytes;
    struct verdict verdict = {allowed, quota, quota - MIN(quota, client->tenant->used_bytes)};
    answer(client, &verdict, sizeof verdict);
}

/* A name that is nobody's fails as a wrong key does, so a stranger learns no names. */
static bool give_key(struct client *client, const char *name)
{
    unsigned char secret[KEY_BYTES];
    if (client->has_key || RAND_priv_bytes(secret, sizeof secret) != 1)
        return false;
    client->has_key = true;
    for (struct tenant *tenant = client->broker->tenants->next; tenant; tenant = tenant->next)
        if (tenant->is_listed &&
            strncasecmp(tenant->terms.key.tenant, name, LONGEST_TENANT + 1) == 0)
            client->tenant = tenant;
    answer(client, client->tenant ? client->tenant->terms.key.secret : secret, KEY_BYTES);
    return true;
}

static void welcome(struct client *client, bool refused, const void *contents, size_t bytes)
{
    static struct {
        struct welcome welcome;
        char contents[MOST_WELCOME_BYTES];
    } packet;
    bytes = MIN(bytes, sizeof packet.contents);
    packet.welcome = (struct welcome){PROTOCOL_MAGIC, PROTOCOL_VERSION, refused, bytes};
    memcpy(packet.contents, contents, bytes);
    answer(client, &packet, sizeof packet.welcome + bytes);
}

/* Returns null if there is none. */
static const char *objection(const struct client *client, const struct hello *hello)
{
    const struct broker *broker = client->broker;
    int working = 0;
    for (int i = 0; i < broker->card_count; i++)
        working += broker->cards[i].clients;
    if (hello->version != PROTOCOL_VERSION)
        return "it speaks another version of the protocol";
    if (!client->tenant)
        return "only its owner may come without a key; give --key FILE";
    if (hello->purpose == PURPOSE_STATUS)
        return NULL;
    if (hello->purpose != PURPOSE_WORK || hello->gpu < LEAST_LOADED ||
        hello->gpu >= broker->card_count)
        return "it has no such GPU";
    if (client->tenant->clients >= client->tenant->terms.most_clients)
        return "this tenant has as many clients as it may";
    return working >= MOST_CLIENTS ? "it has as many clients as it can take" : NULL;
}

static void put_to_work(struct client *client, int wanted)
{
    struct gpu gpus[MOST_GPUS];
    cards_list(client->broker, wanted, gpus);
    /* A program that sizes its work by the card must not count on more than its quota. */
    for (int i = 0; i < client->broker->card_count; i++)
        gpus[i].memory_bytes = MIN(gpus[i].memory_bytes, client->tenant->terms.memory_bytes);
    client->stage = STAGE_WORKING;
    client->card = &client->broker->cards[gpus->number];
    client->claim.flow = &client->tenant->flows[gpus->number];
    client->card->clients++;
    client->tenant->clients++;
    welcome(client, false, gpus, client->broker->card_count * sizeof *gpus);
}

static void admit(struct client *client, const struct hello *hello)
{
    if (!client->has_key && client->is_owner)
        client->tenant = client->broker->tenants;
    const char *cause = objection(client, hello);
    client->stage = STAGE_LEAVING;
    if (cause) {
        client->broker->refusals++;
        client_log(client, "is refused: %s", cause);
        welcome(client, true, cause, strlen(cause));
    } else if (hello->purpose == PURPOSE_STATUS) {
        char *json = figures_as_json(client->broker, client->tenant);
        welcome(client, !json, json ? json : "", json ? strlen(json) : 0);
        free(json);
    } else {
        put_to_work(client, hello->gpu);
    }
}

void turn_pass_on(struct card *card)
{
    struct client *next = (struct client *)fair_grant(&card->queue);
    if (next) {
        next->since_s = clock_seconds();
        give_verdict(next, true);
    }
}

static bool charge(struct client *client, const struct errand *errand)
{
    struct card *card = client->card;
    struct usage usage = errand->usage;
    if (card->queue.holder != &client->claim || !(usage.busy_s >= 0 && usage.held_s >= 0) ||
        !isfinite(usage.busy_s + usage.held_s))
        return false;
    client->since_s = clock_seconds();
    client->tenant->meter.total_s += usage.busy_s;
    card->meter.total_s += usage.busy_s;
    bool may_go_on = fair_charge(&card->queue, usage);
    if (errand->kind == ERRAND_REPORT) {
        give_verdict(client, may_go_on);
    } else {
        fair_withdraw(&card->queue, &client->claim);
        turn_pass_on(card);
    }
    return true;
}

static bool has_dying_worker(const struct broker *broker, const struct tenant *tenant)
{
    for (const struct client *other = broker->clients; other; other = other->next)
        if (other->tenant == tenant && other->stage == STAGE_ENDED && other->used_bytes &&
            clock_seconds() - other->since_s < DYING_S)
            return true;
    return false;
}

static void add_bytes(struct client *client, uint64_t bytes)
{
    client->used_bytes += bytes;
    client->tenant->used_bytes += bytes;
    client->card->used_bytes += bytes;
}

static void reserve(struct client *client)
{
    struct tenant *tenant = client->tenant;
    uint64_t bytes = client->awaited_bytes, quota = tenant->terms.memory_bytes;
    if ((client->awaits_memory = has_dying_worker(client->broker, tenant)))
        return;
    bool fits =
        bytes <= client->card->gpu.memory_bytes && bytes <= quota - MIN(quota, tenant->used_bytes);
    if (fits)
        add_bytes(client, bytes);
    give_verdict(client, fits);
}

void reservations_retry(struct broker *broker)
{
    for (struct client *client = broker->clients; client; client = client->next)
        if (client->awaits_memory)
            reserve(client);
}

static bool run_while_working(struct client *client, const struct errand *errand)
{
    switch (errand->kind) {
    case ERRAND_TURN:
        fair_claim(&client->card->queue, &client->claim);
        turn_pass_on(client->card);
        return true;
    case ERRAND_REPORT:
    case ERRAND_RELEASE:
        return charge(client, errand);
    case ERRAND_RESERVE:
        client->awaited_bytes = errand->bytes;
        reserve(client);
        return true;
    case ERRAND_RETURN:
        add_bytes(client, -MIN(errand->bytes, client->used_bytes));
        give_verdict(client, true);
        return true;
    default:
        return false;
    }
}

void errand_run(struct client *client, const struct errand *errand)
{
    bool is_greeting = client->stage == STAGE_GREETING, ok = true;
    if (is_greeting && errand->kind == ERRAND_KEY)
        ok = give_key(client, errand->tenant);
    else if (is_greeting && errand->kind == ERRAND_ADMISSION)
        admit(client, &errand->hello);
    else
        ok = client->stage == STAGE_WORKING && run_while_working(client, errand);
    if (!ok) {
        client_log(client, "is ended: its worker asks out of turn");
        client_end(client);
    }
}
