/* Sends an errand to another rank, and takes home's part in its copies. */
#include "base/common.h"
#include "runtime/cluster.h"
#include "runtime/rank.h"

void rank_start_errand(struct worker *worker, struct errand *errand)
{
    struct rank *rank = (struct rank *)worker;
    if ((errand->failed = worker->lost))
        return;
    rank_await_free(rank);
    const struct chore *end = errand->chores + errand->count;
    size_t list_bytes = (size_t)errand->count * sizeof *errand->chores, coming = 0;
    struct errand_request *request = (struct errand_request *)cluster_reserve(
        &rank->request, whole_units(sizeof *request + list_bytes));
    *request = (struct errand_request){REQUEST_ERRAND, errand->count};
    memcpy(request + 1, errand->chores, list_bytes);
    rank_send(rank, &rank->request, sizeof *request + list_bytes);
    for (const struct chore *chore = errand->chores; chore < end; chore++)
        coming +=
            chore->kind == CHORE_SEND && !chore->other ? (size_t)interval_bytes(chore->bytes) : 0;
    char *packed = cluster_reserve(&rank->landing, coming);
    for (const struct chore *chore = errand->chores; chore < end; chore++) {
        size_t bytes = (size_t)interval_bytes(chore->bytes);
        if (chore->kind < CHORE_SEND || chore->other)
            continue;
        rank->transport->post(rank->number,
                              chore->kind == CHORE_SEND ? packed : pointer_at(chore->bytes.low),
                              bytes, chore->kind == CHORE_RECEIVE);
        packed += chore->kind == CHORE_SEND ? bytes : 0;
    }
}

bool rank_finished_errand(struct worker *worker, struct errand *errand)
{
    struct rank *rank = (struct rank *)worker;
    if (errand->failed)
        return true;
    const struct reply *reply = rank->transport->all_copied() ? rank_take_reply(rank) : NULL;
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
