/* A stream's beginning and end. */
#include "base/clock.h"
#include "runtime/guest.h"
#include "runtime/runtime.h"
#include "stream/courier.h"
#include "stream/exits.h"
#include "stream/identity.h"
#include "stream/means.h"
#include "stream/report.h"
#include "stream/threads.h"
#include "stream/visit.h"

#include <stdlib.h>

enum { LEAST_LOOKAHEAD = 32, LOOKAHEAD_PER_SLOT = 8 };
static const size_t LEAST_BUDGET = 32 << 20, BUDGET_PER_SLOT = 16 << 20;

/* Before the ranks start serving, at priority 51. */
static void introduce(void)
{
    guest = (struct guest){visit, streams_report, streams_summarise};
    identity_note_libraries();
}
__attribute__((section(".init_array.00050"), used)) static void (*introduction)(void) = introduce;

void flow_cut(struct flow *flow, int segment, long item)
{
    for (int i = 0; i <= segment; i++) {
        flow->segments[i].cut = i == segment ? MIN(flow->segments[i].cut, item) : 0;
        pthread_cond_broadcast(&flow->segments[i].room);
    }
    tasks_announce(flow);
}

void flow_note_failure(struct flow *flow, const struct yoke_status *status)
{
    if (!flow->has_failed)
        flow->failure = *status;
    flow->has_failed = true;
}

void flow_fail(struct flow *flow, const struct yoke_status *status)
{
    flow_note_failure(flow, status);
    flow_cut(flow, flow->graph->segment_count - 1, 0);
}

static struct flow *flow_new(const struct yoke_stream *stream, const struct graph *graph)
{
    struct flow *flow = zeroed(1, sizeof *flow);
    flow->with = zeroed((size_t)stream->with_count, sizeof *flow->with);
    for (int i = 0; i < stream->with_count; i++)
        flow->with[i] = stream->with[i];
    flow->scene = (struct scene){graph,           flow->with,     stream->with_count,
                                 stream->context, intake_hand_on, hands_exit};
    flow->source.scene = &flow->scene;
    flow->graph = graph;
    flow->task_s = TASK_S;
    flow->window = MAX(stream->window, 0);
    item_start_source(&flow->source);
    pthread_mutex_init(&flow->lock, NULL);
    pthread_cond_init(&flow->work, NULL);
    make_timed(&flow->errand);
    for (int node = 0; node < graph->node_count; node++)
        pthread_cond_init(&flow->queues[node].filled, NULL);
    for (int i = 0; i < graph->segment_count; i++) {
        struct segment *segment = &flow->segments[i];
        *segment = (struct segment){
            .number = i, .end = &segment->batches, .cut = LONG_MAX, .batch_limit = 1};
        pthread_mutex_init(&segment->intake, NULL);
        pthread_cond_init(&segment->room, NULL);
    }
    return flow;
}

static void map(struct flow *flow, const struct yoke_stream *stream, struct graph *graph)
{
    int rank_count = courier_gather(flow, stream);
    struct means *means = zeroed((size_t)rank_count, sizeof *means);
    means[0] = own_means(graph);
    if (flow->courier)
        courier_await_means(flow, means);
    divide_means(means, rank_count);
    flow->mapping = mapping_new(graph, means, rank_count);
    flow->mapping->spreads = runtime.settings.force_split;
    flow->sites = zeroed((size_t)rank_count, sizeof *flow->sites);
    for (int rank = 0; rank < rank_count; rank++)
        flow->slots += means[rank].slots;
    flow->lookahead = MAX(LOOKAHEAD_PER_SLOT * flow->slots, LEAST_LOOKAHEAD);
    flow->budget =
        MIN(LEAST_BUDGET + BUDGET_PER_SLOT * (size_t)flow->slots, means[0].memory_share / 4);
    mapping_revise(flow->mapping, 0);
}

/* A stream inside a stage on another rank leaves the journal to rank 0. */
static bool open_journal(struct flow *flow, const struct yoke_stream *stream,
                         struct yoke_status *status)
{
    if (!*runtime.settings.journal || runtime.rank)
        return true;
    flow->mapping->unchained = true;
    return key_of_stream(&flow->key, stream, status) &&
           (flow->journal = journal_shared(runtime.settings.journal, status));
}

static bool conclude(struct flow *flow, struct yoke_status *status)
{
    double wall_s = clock_seconds() - flow->start_s;
    struct yoke_status own;
    hands_stop(flow);
    if (flow->courier)
        courier_end(flow);
    if (flow->journal && !journal_sync(flow->journal, &own))
        flow_note_failure(flow, &own);
    bool succeeded = !flow->has_failed;
    if (!succeeded)
        status_fail(status, "%.99s: %.400s", flow->graph->name, flow->failure.message);
    struct usage *source = usage_of(flow->mapping, 0, 0);
    source->items = flow->segments[0].items_made;
    source->busy_s = wall_s - flow->source_waited_s;
    item_free(&flow->source);
    streams_record(flow->mapping, wall_s);
    free(flow->sites);
    free(flow->with);
    free(flow);
    return succeeded;
}

static void complain(const struct yoke_status *cause, struct yoke_status *status)
{
    if (status) {
        *status = *cause;
        return;
    }
    say("%s", cause->message);
    exit(EXIT_FAILURE);
}

EXPORT struct yoke_item *yoke_stream_open(const struct yoke_stream *stream,
                                          struct yoke_status *status)
{
    runtime_initialise();
    struct yoke_status own = runtime.complaint;
    struct graph *graph = runtime.broken ? NULL : graph_new(stream, &own);
    if (!graph) {
        complain(&own, status);
        return NULL;
    }
    struct flow *flow = flow_new(stream, graph);
    map(flow, stream, graph);
    flow->start_s = clock_seconds();
    exits_expect();
    bool is_possible = mapping_check(flow->mapping, &own) && open_journal(flow, stream, &own);
    if (is_possible && flow->courier)
        courier_start(flow);
    if (is_possible && hands_start(flow, &own)) {
        flow->outer_item = exits_watch(&flow->source);
        return &flow->source;
    }
    flow_note_failure(flow, &own);
    conclude(flow, &own);
    complain(&own, status);
    return NULL;
}

EXPORT int yoke_stream_close(struct yoke_item *source, struct yoke_status *status)
{
    struct flow *flow = flow_of(source);
    struct yoke_item *outer = flow->outer_item;
    double start_s = clock_seconds();
    exits_watch(NULL);
    for (int i = 0; i < flow->graph->segment_count; i++)
        intake_drain(flow, &flow->segments[i]);
    flow_lock(flow);
    bool parks = flow->is_exiting;
    flow_unlock(flow);
    if (parks)
        park();
    flow->source_waited_s += clock_seconds() - start_s;
    struct yoke_status own;
    bool succeeded = conclude(flow, &own);
    exits_watch(outer);
    if (!succeeded)
        complain(&own, status);
    return succeeded;
}
