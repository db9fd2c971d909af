#include "runtime/ranks.h"

#include "base/clock.h"
#include "base/common.h"
#include "runtime/cluster.h"
#include "runtime/guest.h"
#include "runtime/protocol.h"
#include "runtime/runtime.h"

#include <stdlib.h>
#include <yoke/watch.h>

/* First guesses, for shared memory and for a network of about 10 Gb/s. */
static const double NEAR_CHUNK_S = 6e-5, NEAR_BYTE_S = 5e-10, FAR_CHUNK_S = 2e-4,
                    FAR_BYTE_S = 1.5e-9;
static const double PACKING_BYTE_S = 2e-10;

struct rank {
    struct worker worker; /* first, so that a worker is its rank */
    int number;
    bool awaited;              /* its reply is */
    struct pairing *preparing; /* what that reply is about, unless it is a task */
    struct footprint footprint;
    struct scratch request, reply, landing;
};

static const struct yoke_transport *transport;
static struct rank *ranks;
static int count;
static atomic_bool lent;

static void send_request(struct rank *rank, size_t bytes)
{
    transport->send(rank->number, rank->request.bytes, whole_units(bytes));
    rank->awaited = true;
}

static void ask(struct rank *rank, struct request request)
{
    *(struct request *)cluster_reserve(&rank->request, whole_units(sizeof request)) = request;
    send_request(rank, sizeof request);
}

/* Null until it has come. */
static const struct reply *take_reply(struct rank *rank)
{
    size_t bytes = transport->sent(rank->number) ? transport->probe(rank->number) : 0;
    if (!bytes)
        return NULL;
    transport->receive(rank->number, cluster_reserve(&rank->reply, bytes), bytes);
    rank->awaited = false;
    return (const struct reply *)rank->reply.bytes;
}

/* A rank with threads is ready at once, and starts its GPUs when it sees fit. */
static bool prepare(struct worker *worker, const struct yoke_loop *loop, struct pairing *pairing,
                    bool worth_waiting)
{
    struct rank *rank = (struct rank *)worker;
    if (worker->lost)
        return false;
    if (rank->awaited) {
        const struct reply *reply = take_reply(rank);
        if (!reply)
            return false;
        rank->preparing->readiness = reply->done ? READY : NEVER;
    }
    if (pairing->readiness == NOT_ASKED && worker->threads) {
        pairing->readiness = READY;
    } else if (pairing->readiness == NOT_ASKED && worth_waiting) {
        pairing->readiness = NOT_YET;
        rank->preparing = pairing;
        ask(rank, (struct request){.kind = REQUEST_PREPARE, .loop = loop->hash});
    }
    return pairing->readiness == READY;
}

static void start(struct worker *worker, struct task *task)
{
    struct rank *rank = (struct rank *)worker;
    const struct iterations *iterations = &task->launch->iterations;
    const struct yoke_loop *loop = iterations->loop;
    const struct footprint *footprint = &rank->footprint;
    double start_s = clock_seconds();
    if (!shipment_footprint(task, task->range, &rank->footprint) ||
        !shipment_admit(task->mirror, &rank->footprint))
        return;
    task->bytes = shipment_bytes(footprint);
    const struct load *load = task->launch->load;
    int knots = load->count ? REQUEST_KNOTS : 0;
    size_t bytes = request_head_bytes(loop, footprint->count, knots) +
                   (size_t)footprint_bytes(footprint, MOVE_IN);
    struct request *request = (struct request *)scratch_reserve(&rank->request, whole_units(bytes));
    if (!request)
        return;
    *request = (struct request){.kind = REQUEST_RUN,
                                .threads = worker->threads,
                                .move_count = footprint->count,
                                .knot_count = knots,
                                .loop = loop->hash,
                                .range = task->range,
                                .work = task->launch->work * MAX(load_of(load, task->range), 1e-9) /
                                        (double)range_length(task->range),
                                .sent_s = start_s - runtime.start_s,
                                .spans = *task->spans,
                                .staying = task->stays ? task->stays->spans : 0};
    memcpy(request->counts, iterations->counts, (size_t)loop->dimensions * sizeof(long));
    struct request_parts parts = request_parts(request, loop);
    memcpy(parts.arguments, iterations->arguments,
           (size_t)loop->argument_count * sizeof *parts.arguments);

    memcpy(parts.moves, footprint->moves, (size_t)footprint->count * sizeof *parts.moves);
    for (int span = 0; span < loop->shape.array_count; span++)
        parts.lodgings[span] = task->stays && (task->stays->spans >> span & 1)
                                   ? task->stays->of_span[span]
                                   : (struct lodging){0, task->mirror->windows[span]};
    if (knots)
        load_excerpt(load, task->range, parts.knots, knots);
    shipment_pack(footprint, parts.bytes);
    send_request(rank, bytes);
    /* Home will not poll again until it has done its own portion. */
    while (task->stays && !transport->sent(rank->number))
        pause_since(start_s);
    task->is_sending = !transport->sent(rank->number);
    task->packing_s = clock_seconds() - start_s;
}

static bool finished(struct worker *worker, struct task *task)
{
    struct rank *rank = (struct rank *)worker;
    double start_s = clock_seconds();
    task->is_sending = task->is_sending && !transport->sent(rank->number);
    const struct reply *reply = rank->awaited ? take_reply(rank) : NULL;
    if (rank->awaited)
        return false;
    if (reply && reply->done) {
        task->done = task->range.end - task->range.begin;
        const char *sent =
            request_parts((struct request *)rank->request.bytes, task->launch->iterations.loop)
                .bytes;
        shipment_unpack(&rank->footprint, sent, (const char *)(reply + 1));
        memcpy(task->sums, reply->sums, sizeof task->sums);
        task->busy_s = reply->busy_s;
        task->packing_s += clock_seconds() - start_s;
    } else if (reply) { /* it does not have this loop, or has no room for its data */
        task->pairing->readiness = NEVER;
    }
    footprint_free(&rank->footprint);
    return true;
}

/* A lost rank's is blank. */
static const struct reply *await_reply(struct rank *rank)
{
    static const struct reply BLANK;
    const struct reply *reply;
    for (double start_s = clock_seconds(); !(reply = take_reply(rank)); pause_since(start_s))
        if (transport->is_lost(rank->number))
            return &BLANK;
    return reply;
}

static bool reaches(const struct worker *worker, const struct worker *from)
{
    return worker->calls == from->calls;
}

static void start_errand(struct worker *worker, struct errand *errand)
{
    struct rank *rank = (struct rank *)worker;
    if ((errand->failed = worker->lost))
        return;
    if (rank->awaited)
        rank->preparing->readiness = await_reply(rank)->done ? READY : NEVER;
    const struct chore *end = errand->chores + errand->count;
    size_t list_bytes = (size_t)errand->count * sizeof *errand->chores, coming = 0;
    struct errand_request *request = (struct errand_request *)cluster_reserve(
        &rank->request, whole_units(sizeof *request + list_bytes));
    *request = (struct errand_request){REQUEST_ERRAND, errand->count};
    memcpy(request + 1, errand->chores, list_bytes);
    send_request(rank, sizeof *request + list_bytes);
    for (const struct chore *chore = errand->chores; chore < end; chore++)
        coming +=
            chore->kind == CHORE_SEND && !chore->other ? (size_t)interval_bytes(chore->bytes) : 0;
    char *packed = cluster_reserve(&rank->landing, coming);
    for (const struct chore *chore = errand->chores; chore < end; chore++) {
        size_t bytes = (size_t)interval_bytes(chore->bytes);
        if (chore->kind < CHORE_SEND || chore->other)
            continue;
        transport->post(rank->number,
                        chore->kind == CHORE_SEND ? packed : pointer_at(chore->bytes.low), bytes,
                        chore->kind == CHORE_RECEIVE);
        packed += chore->kind == CHORE_SEND ? bytes : 0;
    }
}

static bool finished_errand(struct worker *worker, struct errand *errand)
{
    struct rank *rank = (struct rank *)worker;
    if (errand->failed)
        return true;
    const struct reply *reply = transport->all_copied() ? take_reply(rank) : NULL;
    if (!reply)
        return false;
    errand->failed = !reply->done;
    const char *packed = rank->landing.bytes;
    for (const struct chore *chore = errand->chores; chore < errand->chores + errand->count;
         chore++) {
        if (chore->kind == CHORE_SEND && !chore->other) {
            errand->land(chore->bytes, packed);
            packed += interval_bytes(chore->bytes);
        }
    }
    return true;
}

void ranks_add(const struct yoke_transport *table, int threads, bool same_host, uint64_t identity)
{
    static const struct worker_calls CALLS = {prepare, start,        finished,
                                              reaches, start_errand, finished_errand};
    transport = table;
    struct rank *grown = realloc(ranks, ((size_t)count + 1) * sizeof *ranks);
    if (!grown) {
        cluster_abort(EXIT_FAILURE);
        return;
    }
    ranks = grown;
    struct worker worker = {&CALLS,
                            0,
                            threads,
                            same_host ? NEAR_CHUNK_S : FAR_CHUNK_S,
                            same_host ? NEAR_BYTE_S : FAR_BYTE_S,
                            PACKING_BYTE_S,
                            .identity = next_random(&identity) + ((uint64_t)threads << 32) +
                                        (uint64_t)count};
    ranks[count] = (struct rank){.worker = worker, .number = count + 1};
    count++;
}

int ranks_count(void)
{
    return count;
}

struct worker *ranks_worker(int index)
{
    return &ranks[index].worker;
}

const struct yoke_transport *ranks_lend(void)
{
    if (!count || atomic_load(&runtime.detached) || !runtime_try_own())
        return NULL;
    bool lends = !yoke_resident && !atomic_exchange(&lent, true);
    if (lends)
        transport->tolerate(true);
    for (struct rank *rank = ranks; lends && rank < ranks + count; rank++) {
        if (rank->awaited && !rank->worker.lost)
            rank->preparing->readiness = await_reply(rank)->done ? READY : NEVER;
        ask(rank, (struct request){.kind = REQUEST_GUEST});
        for (double start_s = clock_seconds(); !transport->sent(rank->number);)
            pause_since(start_s);
        rank->awaited = false;
        rank->worker.lost = true;
    }
    runtime_disown();
    return lends ? transport : NULL;
}

void ranks_take_back(void)
{
    transport->tolerate(false);
    for (struct rank *rank = ranks; rank < ranks + count; rank++)
        rank->worker.lost = transport->is_lost(rank->number);
    atomic_store(&lent, false);
}

bool ranks_are_lent(void)
{
    return atomic_load(&lent);
}

/* All work is done by now, so a rank's loss costs only its record. */
void ranks_stop(struct record *record)
{
    if (count)
        transport->tolerate(true);
    for (int i = 0; i < count; i++) {
        if (ranks[i].awaited)
            await_reply(&ranks[i]);
        ask(&ranks[i], (struct request){.kind = REQUEST_STOP});
    }
    for (int i = 0; i < count; i++) {
        const struct reply *reply = await_reply(&ranks[i]);
        const struct device_record *devices = (const struct device_record *)(reply + 1);
        const struct share_record *shares =
            (const struct share_record *)(devices + reply->device_count);
        for (int d = 0; d < reply->device_count; d++)
            record_add_device(record, devices[d]);
        for (int s = 0; s < reply->share_count; s++)
            record_add_share(record, shares[s]);
        record_add_spans(record, (const struct span_record *)(shares + reply->share_count),
                         reply->span_count);
    }
}
