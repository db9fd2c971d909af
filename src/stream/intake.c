/* Gathers new items into batches, and holds their source back when enough are under way. */
#include "base/clock.h"
#include "stream/exits.h"
#include "stream/flow.h"

enum { MOST_BATCH_ITEMS = 512, MOST_BATCH_BYTES = 256 << 10 };

/* While an item holds up those behind it, the source may run this much further ahead. */
enum { SLACK = 16, MOST_ITEMS = 1 << 14 };

/* Longer tasks wake threads less often, but end less evenly. So they grow with the stream's age. */
static const double TASK_PER_AGE = 1.0 / 32, LONGEST_TASK_S = 0.016;

/* Work that could start now. A serial node that awaits an earlier batch has none. */
static int backlog_of(const struct flow *flow, const struct segment *segment)
{
    int backlog = segment->ready_count;
    EACH_BIT (node, flow->graph->members[segment->number]) {
        const struct queue *queue = &flow->queues[node];
        if (queue->steps && (queue->steps->batch->number == queue->next_batch ||
                             (flow->graph->nodes[node].stage.flags & YOKE_UNORDERED)))
            backlog = MAX(backlog, queue->length);
    }
    return backlog;
}

/* Against `part` of each limit. Large items may exceed the budget so far as to fill the slots. */
static bool has_room(const struct flow *flow, const struct segment *segment, double part)
{
    if (!segment->batches || segment->cut != LONG_MAX)
        return true;
    if ((double)segment->bytes >= part * (double)flow->budget &&
        (segment->batch_count >= flow->slots + 2 ||
         segment->bytes > flow->mapping->means->memory_share / 4))
        return false;
    if (flow->window)
        return segment->item_count + segment->batch_limit <= flow->window;
    return backlog_of(flow, segment) < part * flow->lookahead &&
           segment->batch_count < part * SLACK * flow->lookahead &&
           (segment->batch_count < part * flow->lookahead ||
            (double)segment->item_count < part * MOST_ITEMS);
}

/* The source sleeps until there is room for several batches, which spares it most wake-ups. */
void intake_note_room(struct flow *flow, struct segment *segment)
{
    if (segment->has_ended ? !segment->batches
                           : segment->is_awaited && has_room(flow, segment, 0.75))
        pthread_cond_broadcast(&segment->room);
}

static int next_batch_limit(const struct flow *flow, const struct segment *segment)
{
    double item_s = 0, most = MIN(2 * segment->batch_limit, MOST_BATCH_ITEMS);
    EACH_BIT (node, flow->graph->members[segment->number]) {
        double seconds = flow->mapping->accounts[node].alone.seconds;
        item_s += seconds ? seconds : flow->task_s;
    }
    if (flow->window)
        most = MIN(most, flow->window / (4.0 * flow->slots));
    return (int)MAX(MIN(flow->task_s / MAX(item_s, 1e-9), most), 1);
}

/* With both locks. */
static struct step *admit(struct flow *flow, struct segment *segment)
{
    struct batch *batch = segment->open;
    if (!batch)
        return NULL;
    segment->open = NULL;
    batch->number = segment->batches_made++;
    batch->first_item = segment->items_made;
    batch->started = batch->done = BIT(flow->graph->heads[segment->number]);
    batch->skipped = zeroed((size_t)batch->count, sizeof *batch->skipped);
    for (int c = 0; c < flow->graph->column_count; c++)
        if (batch->columns[c].used)
            mapping_note_bytes(flow->mapping, c, (double)batch->columns[c].used / batch->count);
    batch->link = segment->end;
    *segment->end = batch;
    segment->end = &batch->next;
    segment->items_made += batch->count;
    segment->item_count += batch->count;
    segment->batch_count++;
    segment->bytes += batch->bytes;
    flow->task_s =
        MIN(MAX((clock_seconds() - flow->start_s) * TASK_PER_AGE, TASK_S), LONGEST_TASK_S);
    segment->batch_limit = next_batch_limit(flow, segment);
    return steps_now_ready(flow, batch);
}

/* With the intake's lock, which it releases. */
static void flush(struct flow *flow, struct segment *segment, bool needs_room)
{
    flow_lock(flow);
    struct step *steps = !needs_room || has_room(flow, segment, 1) ? admit(flow, segment) : NULL;
    flow_unlock(flow);
    pthread_mutex_unlock(&segment->intake);
    steps_offer(flow, steps);
}

static void await_room(struct flow *flow, struct segment *segment, struct yoke_item *item)
{
    flow_lock(flow);
    if (!has_room(flow, segment, 1)) {
        double start_s = clock_seconds();
        for (segment->is_awaited = true; !has_room(flow, segment, 1);)
            pthread_cond_wait(&segment->room, &flow->lock);
        segment->is_awaited = false;
        *(item->work ? &item->work->seconds[item->node - flow->graph->nodes]
                     : &flow->source_waited_s) +=
            (item->work ? -1 : 1) * (clock_seconds() - start_s);
    }
    flow_unlock(flow);
}

static void add_item(struct flow *flow, struct segment *segment, struct yoke_item *item)
{
    if (!segment->open) {
        segment->open = zeroed(1, sizeof(struct batch) +
                                      (size_t)flow->graph->column_count * sizeof(struct column));
        segment->open->segment = segment;
    }
    struct batch *batch = segment->open;
    batch->count++;
    EACH_BIT (field, item->node->stage.out) {
        batch->bytes += item->staged[field].used;
        column_move(&batch->columns[item->node->out[field]], &item->staged[field]);
    }
}

/* While a stage's call of exit takes its course, the source must not reach one of its own. */
static bool refuse(struct flow *flow, struct yoke_item *item)
{
    flow_lock(flow);
    bool parks = flow->is_exiting && item == &flow->source;
    flow_unlock(flow);
    if (parks)
        park();
    EACH_BIT (field, item->node->stage.out)
        item->staged[field].used = 0;
    return false;
}

bool intake_hand_on(struct yoke_item *item)
{
    struct flow *flow = flow_of(item);
    struct segment *segment = &flow->segments[item == &flow->source ? 0 : item->node->segment + 1];
    if (atomic_load_explicit(&segment->cut, memory_order_relaxed) != LONG_MAX)
        return refuse(flow, item);
    if (!flow->graph->members[segment->number])
        return !refuse(flow, item);
    struct yoke_item *running = exits_watch(NULL);
    pthread_mutex_lock(&segment->intake);
    add_item(flow, segment, item);
    if (segment->open->count >= segment->batch_limit || segment->open->bytes >= MOST_BATCH_BYTES) {
        flush(flow, segment, false);
        await_room(flow, segment, item);
    } else {
        pthread_mutex_unlock(&segment->intake);
    }
    exits_watch(running);
    return true;
}

/* A source that waits for input must not keep back the items that it has made. */
void intake_flush_stale(struct flow *flow)
{
    for (int i = 0; i < flow->graph->segment_count; i++) {
        struct segment *segment = &flow->segments[i];
        pthread_mutex_lock(&segment->intake);
        bool is_stale = segment->open && segment->stale_batch == segment->batches_made;
        segment->stale_batch = segment->batches_made;
        if (is_stale)
            flush(flow, segment, true);
        else
            pthread_mutex_unlock(&segment->intake);
    }
}

void intake_drain(struct flow *flow, struct segment *segment)
{
    pthread_mutex_lock(&segment->intake);
    flush(flow, segment, false);
    flow_lock(flow);
    segment->has_ended = true;
    while (segment->batches)
        pthread_cond_wait(&segment->room, &flow->lock);
    flow_unlock(flow);
}
