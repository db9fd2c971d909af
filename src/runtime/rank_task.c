/* Sends a task to another rank, and lands its results. */
#include "base/clock.h"
#include "base/common.h"
#include "runtime/rank.h"
#include "runtime/runtime.h"
#include "runtime/shipment.h"

static void describe(struct request *request, const struct task *task,
                     const struct footprint *footprint)
{
    const struct iterations *iterations = &task->launch->iterations;
    const struct yoke_loop *loop = iterations->loop;
    struct request_parts parts = request_parts(request, loop);
    memcpy(request->counts, iterations->counts, (size_t)loop->dimensions * sizeof(long));
    memcpy(parts.arguments, iterations->arguments,
           (size_t)loop->argument_count * sizeof *parts.arguments);
    memcpy(request_footprint(request).moves, footprint->moves,
           (size_t)footprint->count * sizeof *footprint->moves);
    for (int span = 0; span < loop->shape.array_count; span++)
        parts.lodgings[span] = task->stays && (task->stays->spans >> span & 1)
                                   ? task->stays->of_span[span]
                                   : (struct lodging){0, task->mirror->windows[span]};
    if (request->knot_count)
        load_excerpt(task->launch->load, task->range, parts.knots, request->knot_count);
    freight_pack(footprint, parts.bytes);
}

static bool deliver(struct rank *rank, struct delivery *delivery, struct task *task, double start_s)
{
    const struct launch *launch = task->launch;
    struct footprint *footprint = &delivery->footprint;
    if (!shipment_footprint(task, task->range, footprint) ||
        !shipment_admit(task->mirror, footprint))
        return false;
    task->bytes = shipment_bytes(footprint);
    int knots = launch->load->count ? REQUEST_KNOTS : 0;
    size_t bytes = request_head_bytes(launch->iterations.loop, footprint->count, knots) +
                   freight_packed_bytes(footprint);
    struct request *request =
        (struct request *)scratch_reserve(&delivery->request, whole_units(bytes));
    if (!request)
        return false;
    *request =
        (struct request){.kind = REQUEST_RUN,
                         .threads = rank->worker.threads,
                         .move_count = footprint->count,
                         .knot_count = knots,
                         .follows = rank->awaited,
                         .loop = launch->iterations.loop->hash,
                         .range = task->range,
                         .work = launch->work * MAX(load_of(launch->load, task->range), 1e-9) /
                                 (double)range_length(task->range),
                         .sent_s = start_s - runtime.start_s,
                         .spans = *task->spans,
                         .staying = task->stays ? task->stays->spans : 0};
    describe(request, task, footprint);
    rank_send(rank, &delivery->request, bytes);
    freight_send(&delivery->freight, rank->transport, rank->number, footprint);
    return true;
}

static bool has_gone(const struct rank *rank, struct delivery *delivery)
{
    return rank->transport->sent(rank->number) &&
           freight_has_arrived(&delivery->freight, rank->transport);
}

/* A task counts on the data that the one before it has brought. */
void rank_start(struct worker *worker, struct task *task)
{
    struct rank *rank = (struct rank *)worker;
    double start_s = clock_seconds();
    bool follows_failure = rank->delivery_count && !rank->deliveries[rank->oldest].is_sent;
    struct delivery *delivery =
        &rank->deliveries[(rank->oldest + rank->delivery_count++) % COUNT(rank->deliveries)];
    delivery->is_sent = !follows_failure && deliver(rank, delivery, task, start_s);
    if (!delivery->is_sent)
        return;
    task->packing_s = clock_seconds() - start_s;

    /* On resident data, home will not poll again until it has done its own portion. */
    while ((task->is_sending = !has_gone(rank, delivery)) && task->stays)
        pause_since(start_s);
}

/* Returns false if the reply has not come. */
static bool land(struct rank *rank, struct delivery *delivery, struct task *task)
{
    double start_s = clock_seconds();
    task->is_sending = task->is_sending && !has_gone(rank, delivery);
    const struct reply *reply = task->is_sending ? NULL : rank_take_reply(rank);
    if (!reply)
        return false;
    if (!reply->done) { /* it does not have this loop, or has no room for its data */
        task->pairing->readiness = NEVER;
        return true;
    }
    struct request *request = (struct request *)delivery->request.bytes;
    freight_land(&delivery->footprint, request_parts(request, task->launch->iterations.loop).bytes,
                 (const char *)(reply + 1));
    memcpy(task->sums, reply->sums, sizeof task->sums);
    task->done = range_length(task->range);
    task->busy_s = reply->busy_s;
    task->handling_s = reply->handling_s;
    task->packing_s += clock_seconds() - start_s;
    return true;
}

bool rank_finished(struct worker *worker, struct task *task)
{
    struct rank *rank = (struct rank *)worker;
    struct delivery *delivery = &rank->deliveries[rank->oldest];
    if (delivery->is_sent && !land(rank, delivery, task))
        return false;
    footprint_free(&delivery->footprint);
    rank->oldest = --rank->delivery_count ? !rank->oldest : 0;
    return true;
}
