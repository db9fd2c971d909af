/* A rank other than 0: it runs the ranges that rank 0 sends, on its own threads and GPUs. */
#include "base/clock.h"
#include "base/common.h"
#include "runtime/cluster.h"
#include "runtime/freight.h"
#include "runtime/gpus.h"
#include "runtime/guest.h"
#include "runtime/keeper.h"
#include "runtime/models.h"
#include "runtime/protocol.h"
#include "runtime/record.h"
#include "runtime/runtime.h"
#include "runtime/serve_errand.h"
#include "runtime/share.h"
#include "runtime/timeline.h"

#include <unistd.h>

struct server {
    const struct yoke_transport *transport;
    bool is_stepping; /* its latest launch was on resident data */
    bool has_refused; /* its latest request to run */
    double asked_s;   /* when that came */
    struct scratch request, reply;
    struct scratch windows[YOKE_MAX_ARRAYS]; /* a window that keeps its size keeps its contents */
};

static struct reply *new_reply(struct server *server, size_t extra_bytes)
{
    cluster_await_sent(0);
    struct reply *reply =
        (struct reply *)cluster_reserve(&server->reply, whole_units(sizeof *reply + extra_bytes));
    *reply = (struct reply){0};
    return reply;
}

/* It does not wait, since rank 0 may be busy, and may have sent the next task already. */
static void send_reply(struct server *server, size_t extra_bytes)
{
    server->transport->send(0, server->reply.bytes,
                            whole_units(sizeof(struct reply) + extra_bytes));
}

static struct request *await_request(struct server *server)
{
    size_t bytes;
    for (double start_s = clock_seconds(); !(bytes = server->transport->probe(0));)
        pause_since(start_s + (server->is_stepping ? STEP_PATIENCE_S : 0));
    server->asked_s = clock_seconds();
    server->transport->receive(0, cluster_reserve(&server->request, bytes), bytes);
    return (struct request *)server->request.bytes;
}

/* Points the arguments at this rank's windows, and gives each span's distance from rank 0's. */
static bool relocate(struct server *server, struct request *request, const struct yoke_loop *loop,
                     int64_t *shifts)
{
    struct request_parts parts = request_parts(request, loop);
    int arrays = loop->shape.array_count;
    for (int span = 0; span < arrays; span++) {
        const char *start = request->staying >> span & 1
                                ? served_lodging(parts.lodgings[span].number)
                                : scratch_reserve(&server->windows[span],
                                                  (size_t)parts.lodgings[span].window.bytes);
        if (!start)
            return false;
        shifts[span] = parts.lodgings[span].window.bytes
                           ? (intptr_t)start - parts.lodgings[span].window.address
                           : 0;
    }
    for (int i = 0; i < arrays; i++)
        parts.arguments[i].integer += shifts[request->spans.of_array[i]];
    return true;
}

/* The next request writes to them unannounced. */
static void forget_windows(const struct server *server, struct request *request,
                           const struct yoke_loop *loop)
{
    struct request_parts parts = request_parts(request, loop);
    for (int span = 0; span < loop->shape.array_count; span++) {
        int64_t start = (intptr_t)server->windows[span].bytes;
        if (parts.lodgings[span].window.bytes && !(request->staying >> span & 1))
            keeper_forget((struct interval){start, start + parts.lodgings[span].window.bytes - 1});
    }
}

static size_t give_results(struct server *server, const struct footprint *footprint,
                           const int64_t *shifts, const struct reply *outcome)
{
    size_t bytes = (size_t)footprint_bytes(footprint, MOVE_OUT);
    double waiting_s = 0;
    if (!server->transport->sent(0)) {
        double start_s = clock_seconds();
        cluster_await_sent(0);
        waiting_s = clock_seconds() - start_s;
    }
    struct reply *reply = new_reply(server, bytes);
    char *results = (char *)(reply + 1);
    for (const struct move *move = footprint->moves; move < footprint->moves + footprint->count;
         move++) {
        if (move->direction & MOVE_OUT) {
            box_gather(&move->box, shifts[move->span], results);
            results += box_bytes(&move->box);
        }
    }
    *reply = *outcome;
    reply->handling_s = clock_seconds() - server->asked_s - waiting_s - outcome->busy_s;
    return bytes;
}

static struct reply compute(struct request *request, const struct yoke_loop *loop)
{
    struct request_parts parts = request_parts(request, loop);
    struct reply outcome = {.done = true};
    struct launch launch = {{loop, parts.arguments, request->counts, request->range, NULL},
                            outcome.sums,
                            notes_for(loop),
                            request->work,
                            request->threads,
                            &request->spans,
                            .watched = "",
                            .travelling = ~request->staying,
                            .load = &(struct load){parts.knots, request->knot_count, 0},
                            .nest_work = request->work};
    models_recall(&launch);
    double start_s = clock_seconds();
    loop->clear_sums(outcome.sums);
    launch_run(&launch);
    outcome.busy_s = clock_seconds() - start_s;
    return outcome;
}

static size_t run(struct server *server, struct request *request)
{
    const struct yoke_loop *loop = registry_find(request->loop);
    struct footprint footprint = request_footprint(request);
    int64_t shifts[YOKE_MAX_ARRAYS] = {0};
    server->is_stepping = request->staying;
    if (runtime.tracing)
        timeline_set_clock(request->sent_s);
    server->has_refused = (server->has_refused && request->follows) || !loop || !notes_for(loop) ||
                          !relocate(server, request, loop, shifts);
    if (server->has_refused) {
        freight_discard(server->transport, &footprint);
        new_reply(server, 0);
        return 0;
    }
    freight_receive(server->transport, &footprint, request_parts(request, loop).bytes, shifts);
    struct reply outcome = compute(request, loop);
    size_t result_bytes = give_results(server, &footprint, shifts, &outcome);
    forget_windows(server, request, loop);
    return result_bytes;
}

/* Returns how many bytes follow the reply. */
static size_t answer(struct server *server, struct request *request)
{
    if (request->kind == REQUEST_RUN)
        return run(server, request);
    const struct yoke_loop *loop =
        request->kind == REQUEST_PREPARE ? registry_find(request->loop) : NULL;
    bool done = request->kind == REQUEST_ERRAND
                    ? serve_errand(server->transport, (const struct errand_request *)request)
                    : loop && share_prepare(loop);
    new_reply(server, 0)->done = done;
    return 0;
}

static size_t give_record(struct server *server)
{
    struct record record = {0};
    if (runtime.recording)
        record_own(&record);
    size_t device_bytes = (size_t)record.device_count * sizeof *record.devices;
    size_t share_bytes = (size_t)record.share_count * sizeof *record.shares;
    size_t span_bytes = (size_t)record.span_count * sizeof *record.spans;
    struct reply *reply = new_reply(server, device_bytes + share_bytes + span_bytes);
    reply->span_count = record.span_count;
    reply->device_count = record.device_count;
    reply->share_count = record.share_count;
    if (device_bytes)
        memcpy(reply + 1, record.devices, device_bytes);
    if (share_bytes)
        memcpy((char *)(reply + 1) + device_bytes, record.shares, share_bytes);
    if (span_bytes)
        memcpy((char *)(reply + 1) + device_bytes + share_bytes, record.spans, span_bytes);
    record_free(&record);
    return device_bytes + share_bytes + span_bytes;
}

/* It leaves by _exit, so that none of the program's destructors runs here. */
_Noreturn void serve(const struct yoke_transport *transport)
{
    static struct server server;
    server.transport = transport;
    runtime.random += (uint64_t)runtime.rank;
    for (struct request *request; (request = await_request(&server))->kind != REQUEST_STOP;) {
        if (request->kind == REQUEST_GUEST)
            guest.serve(transport);
        else
            send_reply(&server, answer(&server, request));
    }
    send_reply(&server, give_record(&server));
    cluster_await_sent(0);
    models_keep();
    cluster_leave();
    _exit(0);
}
