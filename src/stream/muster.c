/* Brings the other ranks into a stream, measures their links, and lets them go again. */
#include "base/clock.h"
#include "runtime/guest.h"
#include "runtime/runtime.h"
#include "stream/courier.h"

#include <stdlib.h>
#include <unistd.h>

enum { ECHO_BYTES = 256 << 10, ECHOES = 3 };

/* A busy machine can make any link look slow, which must not keep a rank from all work. */
static const double SLOWEST_NEAR_BYTE_S = 1e-9, SLOWEST_FAR_BYTE_S = 1e-7;

/* Rank 0 also copies each byte into a letter or out of one. */
static const double PACKING_BYTE_S = 2e-10;

/* Looking for GPUs may take a rank this many times the usual patience. */
enum { SEARCH_ALLOWANCE = 6 };

static struct column plan_letter(const struct yoke_stream *stream)
{
    char folder[PATH_MAX] = "";
    if (!getcwd(folder, sizeof folder))
        *folder = '\0';
    struct column letter = letter_new((struct heading){.kind = LETTER_PLAN});
    const char *name = stream->name ? stream->name : "stream";
    column_put(&letter, stream, sizeof *stream);
    column_put(&letter, name, strlen(name) + 1);
    column_put(&letter, folder, strlen(folder) + 1);
    address_put(&letter, stream->prepare);
    for (const struct yoke_stage *stage = stream->stages;
         stage < stream->stages + stream->stage_count; stage++) {
        column_put(&letter, stage, sizeof *stage);
        column_put(&letter, stage->name, stage->name ? strlen(stage->name) + 1 : 0);
        address_put(&letter, stage->run);
    }
    return letter;
}

static void send_copy(struct peer *peer, const struct column *letter)
{
    struct column copy = {0};
    column_append(&copy, letter->bytes, letter->used);
    line_send(&peer->line, copy);
}

int courier_gather(struct flow *flow, const struct yoke_stream *stream)
{
    bool replicates = false;
    for (int i = 0; i < stream->stage_count; i++)
        replicates |= stream->stages[i].flags & YOKE_REPLICATE;
    const struct yoke_transport *transport = replicates ? ranks_lend() : NULL;
    if (!transport)
        return 1;
    int count = guest_rank_count();
    struct courier *courier = zeroed(1, sizeof *courier + (size_t)count * sizeof(struct peer));
    struct column plan = plan_letter(stream);
    courier->rank_count = count;
    courier->polled_s = clock_seconds();
    for (int rank = 1; rank < count; rank++) {
        struct peer *peer = &courier->peers[rank];
        peer->line = (struct line){.transport = transport, .rank = rank};
        peer->is_gone = transport->is_lost(rank);
        if (!peer->is_gone)
            send_copy(peer, &plan);
    }
    column_free(&plan);
    flow->courier = courier;
    return count;
}

/* Drops letters of other kinds. Returns false if the rank is lost instead. Letters to the other
 * ranks keep moving, since any call of MPI moves them all. */
static bool await_letter(struct courier *courier, struct peer *peer, enum letter_kind kind,
                         struct column *letter)
{
    const struct yoke_transport *transport = peer->line.transport;
    double scale = kind == LETTER_MEANS ? 1.0 / SEARCH_ALLOWANCE : 1;
    bool was_lost = transport->is_lost(peer->line.rank);
    courier_tick(courier);
    for (double start_s = clock_seconds(); !transport->is_lost(peer->line.rank);) {
        if (line_receive(&peer->line, letter)) {
            peer->silent_s = 0;
            if (heading_of(letter)->kind == kind)
                return true;
            column_free(letter);
        } else if (peer_is_overdue(peer, scale * courier_tick(courier))) {
            transport->give_up(peer->line.rank);
        } else {
            pause_since(start_s);
        }
    }
    if (!was_lost)
        say("warning: rank %d was lost; the job goes on without it", peer->line.rank);
    peer->is_gone = true;
    return false;
}

static double time_link(struct courier *courier, struct peer *peer)
{
    struct column echo = letter_new((struct heading){.kind = LETTER_ECHO}), answer;
    memset(column_put(&echo, NULL, ECHO_BYTES), 0, ECHO_BYTES);
    double best_s = SLOWEST_FAR_BYTE_S;
    for (int i = 0; i < ECHOES && !peer->is_gone; i++) {
        double start_s = clock_seconds();
        send_copy(peer, &echo);
        if (await_letter(courier, peer, LETTER_ECHO, &answer))
            column_free(&answer);
        best_s = MIN(best_s, (clock_seconds() - start_s) / (2 * ECHO_BYTES));
    }
    column_free(&echo);
    return best_s;
}

/* Links are timed once in a run. Only the stream that has the ranks comes here. */
void courier_await_means(struct flow *flow, struct means *means)
{
    static double *links;
    static int link_count;
    struct courier *courier = flow->courier;
    for (int rank = 1; rank < courier->rank_count; rank++) {
        struct peer *peer = &courier->peers[rank];
        struct column letter;
        if (await_letter(courier, peer, LETTER_MEANS, &letter)) {
            const struct value *value = value_next(column_first(&letter));
            const char *obstacle = value_next(value)->data;
            memcpy(&means[rank], value->data, sizeof *means);
            if (*obstacle)
                say("warning: rank %d takes no part in the stream: %s", rank, obstacle);
            peer->is_gone = *obstacle;
            column_free(&letter);
        }
        links = extend_or_end(links, &link_count, rank, sizeof *links);
        if (!links[rank] && !peer->is_gone)
            links[rank] = time_link(courier, peer);
        bool is_near = means[rank].seat.host == means[0].seat.host;
        means[rank].byte_s =
            PACKING_BYTE_S + MIN(links[rank], is_near ? SLOWEST_NEAR_BYTE_S : SLOWEST_FAR_BYTE_S);
        means[rank].lost = peer->is_gone;
    }
}

void courier_start(struct flow *flow)
{
    struct courier *courier = flow->courier;
    for (int rank = 1; rank < courier->rank_count; rank++) {
        struct peer *peer = &courier->peers[rank];
        const struct means *means = &flow->mapping->means[rank];
        if (peer->is_gone)
            continue;
        struct column letter = letter_new((struct heading){.kind = LETTER_START});
        column_put(&letter, means, sizeof *means);
        for (int i = 0; i < flow->scene.with_count; i++)
            column_put(&letter, flow->with[i].start, flow->with[i].count);
        peer->slots = means->slots;
        line_send(&peer->line, letter);
    }
}

void courier_end(struct flow *flow)
{
    struct courier *courier = flow->courier;
    struct peer *end = courier->peers + courier->rank_count;
    for (struct peer *peer = courier->peers + 1; peer < end; peer++)
        if (!peer->line.transport->is_lost(peer->line.rank))
            line_send(&peer->line, letter_new((struct heading){.kind = LETTER_END}));
    for (struct peer *peer = courier->peers + 1; peer < end; peer++) {
        struct column letter;
        if (!await_letter(courier, peer, LETTER_END, &letter))
            continue;
        column_free(&letter);
        while (peer->line.going && !peer->line.transport->is_lost(peer->line.rank))
            line_receive(&peer->line, &letter); /* it has had them all, so this is brief */
    }
    ranks_take_back();
    free(courier);
    flow->courier = NULL;
}
