#include "runtime/rank.h"

#include "base/clock.h"
#include "runtime/cluster.h"

void rank_send(struct rank *rank, const struct scratch *request, size_t bytes)
{
    rank->transport->send(rank->number, request->bytes, whole_units(bytes));
    rank->awaited++;
}

void rank_ask(struct rank *rank, struct request request)
{
    *(struct request *)cluster_reserve(&rank->request, whole_units(sizeof request)) = request;
    rank_send(rank, &rank->request, sizeof request);
}

/* Of two requests, the first has been sent, and the second may not be before the first's reply. */
const struct reply *rank_take_reply(struct rank *rank)
{
    const struct yoke_transport *transport = rank->transport;
    size_t bytes =
        rank->awaited > 1 || transport->sent(rank->number) ? transport->probe(rank->number) : 0;
    if (!bytes)
        return NULL;
    transport->receive(rank->number, cluster_reserve(&rank->reply, bytes), bytes);
    rank->awaited--;
    return (const struct reply *)rank->reply.bytes;
}

const struct reply *rank_await_reply(struct rank *rank)
{
    static const struct reply BLANK;
    const struct reply *reply;
    for (double start_s = clock_seconds(); !(reply = rank_take_reply(rank)); pause_since(start_s))
        if (rank->transport->is_lost(rank->number))
            return &BLANK;
    return reply;
}

void rank_await_free(struct rank *rank)
{
    if (rank->awaited && !rank->worker.lost)
        rank->preparing->readiness = rank_await_reply(rank)->done ? READY : NEVER;
}

/* A rank with threads is ready at once, and starts its GPUs when it sees fit. */
static bool prepare(struct worker *worker, const struct yoke_loop *loop, struct pairing *pairing,
                    bool worth_waiting)
{
    struct rank *rank = (struct rank *)worker;
    if (worker->lost)
        return false;
    if (rank->awaited) {
        const struct reply *reply = rank_take_reply(rank);
        if (!reply)
            return false;
        rank->preparing->readiness = reply->done ? READY : NEVER;
    }
    if (pairing->readiness == NOT_ASKED && worker->threads) {
        pairing->readiness = READY;
    } else if (pairing->readiness == NOT_ASKED && worth_waiting) {
        pairing->readiness = NOT_YET;
        rank->preparing = pairing;
        rank_ask(rank, (struct request){.kind = REQUEST_PREPARE, .loop = loop->hash});
    }
    return pairing->readiness == READY;
}

static bool reaches(const struct worker *worker, const struct worker *from)
{
    return worker->calls == from->calls;
}

const struct worker_calls RANK_CALLS = {prepare, rank_start,        rank_finished,
                                        reaches, rank_start_errand, rank_finished_errand};
