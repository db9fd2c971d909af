/* The server's figures: as JSON for `yoke top`, and from that as Prometheus's text. */
#include "remote/broker/broker.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/http.h>
#include <jansson.h>
#include <stdlib.h>

static json_t *card_figures(const struct card *card)
{
    json_t *name = json_string(card->gpu.name);
    return json_pack("{si so sI sI si sf sf}", "gpu", card->gpu.number, "name",
                     name ? name : json_string("?"), "memory_bytes",
                     (json_int_t)card->gpu.memory_bytes, "used_bytes", (json_int_t)card->used_bytes,
                     "clients", card->clients, "busy", card->meter.recent, "busy_s",
                     card->meter.total_s);
}

static json_t *tenant_figures(const struct tenant *tenant)
{
    const struct terms *terms = &tenant->terms;
    json_t *quota = terms->memory_bytes == NO_QUOTA ? json_null()
                                                    : json_integer((json_int_t)terms->memory_bytes);
    return json_pack("{ss sf ss so sI si sf sf}", "tenant", terms->key.tenant, "weight",
                     terms->weight, "priority", PRIORITY_NAMES[terms->priority], "quota_bytes",
                     quota, "used_bytes", (json_int_t)tenant->used_bytes, "clients",
                     tenant->clients, "busy", tenant->meter.recent, "busy_s",
                     tenant->meter.total_s);
}

static json_t *figures(const struct broker *broker, const struct tenant *reader)
{
    json_t *gpus = json_array(), *tenants = json_array();
    for (int i = 0; i < broker->card_count; i++)
        json_array_append_new(gpus, card_figures(&broker->cards[i]));
    for (const struct tenant *tenant = broker->tenants; tenant; tenant = tenant->next)
        if (tenant->is_listed && (reader == tenant || reader == broker->tenants))
            json_array_append_new(tenants, tenant_figures(tenant));
    return json_pack("{si sI sI sI so so}", "format", 1, "refusals", (json_int_t)broker->refusals,
                     "watchdog_kills", (json_int_t)broker->watchdog_kills, "crashes",
                     (json_int_t)broker->crashes, "gpus", gpus, "tenants", tenants);
}

char *figures_as_json(const struct broker *broker, const struct tenant *reader)
{
    json_t *root = figures(broker, reader);
    char *text = json_dumps(root, JSON_COMPACT | JSON_REAL_PRECISION(12));
    json_decref(root);
    return text;
}

/* A row's label is its GPU's number or its tenant's name, and neither needs escaping. */
static const struct metric {
    const char *list, *label, *field, *name, *help;
} METRICS[] = {
    {"gpus", "gpu", "busy_s", "gpu_busy_seconds_total", "Time with a tenant's work in flight."},
    {"gpus", "gpu", "memory_bytes", "gpu_memory_bytes", "The GPU's memory."},
    {"gpus", "gpu", "used_bytes", "gpu_used_bytes", "Memory that tenants have allocated."},
    {"gpus", "gpu", "clients", "gpu_clients", "Clients on the GPU."},
    {"tenants", "tenant", "busy_s", "tenant_busy_seconds_total", "GPU time, over all GPUs."},
    {"tenants", "tenant", "weight", "tenant_weight", "The tenant's weight."},
    {"tenants", "tenant", "quota_bytes", "tenant_quota_bytes", "Its memory quota, if it has one."},
    {"tenants", "tenant", "used_bytes", "tenant_used_bytes", "Memory that it has allocated."},
    {"tenants", "tenant", "clients", "tenant_clients", "Its clients."},
    {NULL, NULL, "refusals", "refusals_total", "Connections that were not admitted."},
    {NULL, NULL, "watchdog_kills", "watchdog_kills_total", "Workers that the watchdog ended."},
    {NULL, NULL, "crashes", "worker_crashes_total", "Workers that failed."},
};

static void put_sample(struct evbuffer *text, const struct metric *metric, const json_t *row)
{
    const json_t *value = json_object_get(row, metric->field);
    if (!json_is_number(value))
        return;
    char *label =
        metric->label ? json_dumps(json_object_get(row, metric->label), JSON_ENCODE_ANY) : NULL;
    evbuffer_add_printf(text, "yoke_%s", metric->name);
    if (label)
        evbuffer_add_printf(text, *label == '"' ? "{%s=%s}" : "{%s=\"%s\"}", metric->label, label);
    evbuffer_add_printf(text, " %.15g\n", json_number_value(value));
    free(label);
}

static void on_request(struct evhttp_request *request, void *context)
{
    const struct broker *broker = context;
    struct evbuffer *text = evhttp_request_get_output_buffer(request);
    json_t *root = figures(broker, broker->tenants);
    for (const struct metric *metric = METRICS; metric < METRICS + COUNT(METRICS); metric++) {
        evbuffer_add_printf(text, "# HELP yoke_%s %s\n# TYPE yoke_%s %s\n", metric->name,
                            metric->help, metric->name,
                            ends_with(metric->name, "_total") ? "counter" : "gauge");
        const json_t *rows = metric->list ? json_object_get(root, metric->list) : NULL;
        for (size_t i = 0; i < (rows ? json_array_size(rows) : 1); i++)
            put_sample(text, metric, rows ? json_array_get(rows, i) : root);
    }
    json_decref(root);
    evhttp_add_header(evhttp_request_get_output_headers(request), "Content-Type",
                      "text/plain; version=0.0.4; charset=utf-8");
    evhttp_send_reply(request, HTTP_OK, "OK", NULL);
}

struct evhttp *metrics_open(struct broker *broker, struct yoke_status *status)
{
    const struct address *address = &broker->serving->metrics;
    struct evhttp *server = evhttp_new(broker->events);
    if (!server)
        return NULL;
    struct evhttp_bound_socket *bound = evhttp_bind_socket_with_handle(
        server, address->host, (uint16_t)strtol(address->port, NULL, 10));
    if (!bound) {
        status_fail(status, "cannot serve metrics on %s: %s", address->text, strerror(errno));
        evhttp_free(server);
        return NULL;
    }
    evhttp_set_allowed_methods(server, EVHTTP_REQ_GET);
    evhttp_set_max_headers_size(server, 8 << 10);
    evhttp_set_max_body_size(server, 0);
    evhttp_set_timeout(server, GREETING_S);
    evhttp_set_cb(server, "/metrics", on_request, broker);
    char text[sizeof address->text];
    address_as_bound(address, evhttp_bound_socket_get_fd(bound), text);
    say("metrics are at http://%s/metrics", text + strlen("tcp:"));
    return server;
}
