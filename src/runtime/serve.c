/* A rank other than 0: it runs the ranges that rank 0 sends, on its own threads and GPUs. */
#include "base/clock.h"
#include "base/common.h"
#include "runtime/cluster.h"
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
    struct scratch request, reply;
    struct scratch windows[YOKE_MAX_ARRAYS]; /* a window that keeps its size keeps its contents */
};

static struct reply *new_reply(struct server *server, size_t extra_bytes)
{
    struct reply *reply =
        (struct reply *)cluster_reserve(&server->reply, whole_units(sizeof *reply + extra_bytes));
    *reply = (struct reply){0};
    return reply;
}

static void send_reply(struct server *server, size_t extra_bytes)
{
    server->transport->send(0, server->reply.bytes,
                            whole_units(sizeof(struct reply) + extra_bytes));
    for (double start_s = clock_seconds(); !server->transport->sent(0);)
        pause_since(start_s);
}

static struct request *await_request(struct server *server)
{
    size_t bytes;
    for (double start_s = clock_seconds(); !(bytes = server->transport->probe(0));)
        pause_since(start_s + (server->is_stepping ? STEP_PATIENCE_S : 0));
    server->transport->receive(0, cluster_reserve(&server->request, bytes), bytes);
    return (struct request *)server->request.bytes;
}

/* Points the arguments at this rank's windows, and gives each span's distance from rank 0's. */
static bool relocate(struct server *server, const struct request *request,
                     struct request_parts parts, int arrays, int64_t *shifts)
{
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
static void forget_windows(const struct server *server, const struct request *request,
                           struct request_parts parts, int arrays)
{
    for (int span = 0; span < arrays; span++) {
        int64_t start = (intptr_t)server->windows[span].bytes;
        if (parts.lodgings[span].window.bytes && !(request->staying >> span & 1))
            keeper_forget((struct interval){start, start + parts.lodgings[span].window.bytes - 1});
    }
}

static size_t run(struct server *server, struct request *request, const struct yoke_loop *loop)
{
    server->is_stepping = request->staying;
    if (runtime.tracing)
        timeline_set_clock(request->sent_s);
    struct request_parts parts = request_parts(request, loop);
    struct footprint footprint = {.moves = parts.moves, .count = request->move_count};
    size_t result_bytes = (size_t)footprint_bytes(&footprint, MOVE_OUT);
    struct reply *reply = new_reply(server, result_bytes);
    struct launch launch = {{loop, parts.arguments, request->counts, request->range, NULL},
                            reply->sums,
                            notes_for(loop),
                            request->work,
                            request->threads,
                            &request->spans,
                            .watched = "",
                            .travelling = ~request->staying,
                            .load = &(struct load){parts.knots, request->knot_count, 0},
                            .nest_work = request->work};
    int64_t shifts[YOKE_MAX_ARRAYS] = {0};
    if (!launch.notes || !relocate(server, request, parts, loop->shape.array_count, shifts))
        return 0;
    for (const struct move *move = parts.moves; move < parts.moves + request->move_count; move++) {
        if (move->direction & MOVE_IN) {
            box_scatter(&move->box, shifts[move->span], parts.bytes);
            parts.bytes += box_bytes(&move->box);
        }
    }
    models_recall(&launch);
    double start_s = clock_seconds();
    loop->clear_sums(reply->sums);
    launch_run(&launch);
    reply->busy_s = clock_seconds() - start_s;
    char *results = (char *)(reply + 1);
    for (const struct move *move = parts.moves; move < parts.moves + request->move_count; move++) {
        if (move->direction & MOVE_OUT) {
            box_gather(&move->box, shifts[move->span], results);
            results += box_bytes(&move->box);
        }
    }
    forget_windows(server, request, parts, loop->shape.array_count);
    reply->done = true;
    return result_bytes;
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
        if (request->kind == REQUEST_GUEST) {
            guest.serve(transport);
            continue;
        }
        bool is_errand = request->kind == REQUEST_ERRAND;
        const struct yoke_loop *loop = is_errand ? NULL : registry_find(request->loop);
        size_t extra_bytes = 0;
        if (is_errand)
            new_reply(&server, 0)->done =
                serve_errand(transport, (const struct errand_request *)request);
        else if (loop && request->kind == REQUEST_RUN)
            extra_bytes = run(&server, request, loop);
        else
            new_reply(&server, 0)->done = loop && share_prepare(loop);
        send_reply(&server, extra_bytes);
    }
    send_reply(&server, give_record(&server));
    models_keep();
    cluster_leave();
    _exit(0);
}
