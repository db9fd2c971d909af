/* A stream's threads on rank 0: a replica for each slot, one for each serial stage, and a clerk,
 * who flushes stale batches and deals with the other ranks. */
#include "base/clock.h"
#include "stream/courier.h"
#include "stream/exits.h"
#include "stream/threads.h"

#include <stdlib.h>

static const double TICK_S = 0.01;

struct hand {
    struct yoke_item item; /* first, so that an item leads to its hand */
    struct hand *next;
    pthread_t thread;
    int node; /* a serial one, or NONE */
    struct task *task;
};

static void perform(struct flow *flow, struct hand *hand)
{
    exits_watch(&hand->item);
    item_perform(&hand->item, hand->task->work);
    exits_watch(NULL);
    step_finish_task(flow, hand->task);
}

static void *replicate(void *argument)
{
    struct hand *hand = argument;
    struct flow *flow = flow_of(&hand->item);
    for (flow_lock(flow); !flow->stops;) {
        if (!(hand->task = task_take(flow, 0))) {
            flow->idle_replicas++;
            pthread_cond_wait(&flow->work, &flow->lock);
            flow->idle_replicas--;
            continue;
        }
        tasks_announce(flow);
        flow_unlock(flow);
        set_loop_threads(flow->graph->nodes[hand->task->node].stage.needs.cores);
        perform(flow, hand);
        flow_lock(flow);
    }
    flow_unlock(flow);
    return NULL;
}

static void *run_serially(void *argument)
{
    struct hand *hand = argument;
    struct flow *flow = flow_of(&hand->item);
    struct queue *queue = &flow->queues[hand->node];
    bool is_ordered = false;
    EACH_BIT (node, flow->graph->nodes[hand->node].together)
        is_ordered |= !(flow->graph->nodes[node].stage.flags & YOKE_UNORDERED);
    for (flow_lock(flow); !flow->stops;) {
        struct step *step = queue->steps;
        if (!step || (is_ordered && step->batch->number != queue->next_batch)) {
            pthread_cond_wait(&queue->filled, &flow->lock);
            continue;
        }
        queue->steps = step->next;
        queue->length--;
        queue->next_batch++;
        hand->task = task_new(step, 0, step->batch->count);
        task_open(flow, hand->task);
        flow_unlock(flow);
        perform(flow, hand);
        flow_lock(flow);
    }
    flow_unlock(flow);
    return NULL;
}

static void *run_errands(void *argument)
{
    struct flow *flow = flow_of(argument);
    double ticked_s = clock_seconds();
    for (bool stops = false; !stops;) {
        bool ticks = clock_seconds() - ticked_s >= TICK_S;
        if (ticks) {
            intake_flush_stale(flow);
            ticked_s = clock_seconds();
        }
        double nap_s = flow->courier ? MIN(courier_poll(flow), TICK_S) : TICK_S;
        flow_lock(flow);
        bool has_dealt = flow->courier && !flow->stops && courier_deal(flow);
        if (flow->ready && flow->idle_replicas && (has_dealt || ticks))
            pthread_cond_signal(&flow->work); /* what it declined may suit it by now */
        if (!has_dealt && !flow->stops && nap_s)
            await_for(&flow->errand, &flow->lock, nap_s);
        stops = flow->stops;
        flow_unlock(flow);
    }
    return NULL;
}

static bool add_hand(struct flow *flow, void *(*function)(void *), int node,
                     struct yoke_status *status)
{
    struct hand *hand = zeroed(1, sizeof *hand);
    hand->item.scene = &flow->scene;
    hand->node = node;
    int error = start_stage_thread(&hand->thread, function, hand);
    if (error) {
        free(hand);
        return status_fail(status, "cannot start a thread: %s", strerror(error));
    }
    hand->next = flow->hands;
    flow->hands = hand;
    return true;
}

bool hands_start(struct flow *flow, struct yoke_status *status)
{
    bool started = add_hand(flow, run_errands, NONE, status), replicates = false;
    flow->clerk = flow->hands;
    for (int number = 1; started && number < flow->graph->node_count; number++) {
        const struct node *node = &flow->graph->nodes[number];
        replicates |= is_replicated(node);
        if (!is_replicated(node) && node->together)
            started = add_hand(flow, run_serially, number, status);
    }
    for (int i = 0; started && replicates && i < flow->mapping->means->slots; i++)
        started = add_hand(flow, replicate, NONE, status);
    return started;
}

static void tell_to_stop(struct flow *flow)
{
    flow_lock(flow);
    flow->stops = true;
    pthread_cond_broadcast(&flow->work);
    pthread_cond_broadcast(&flow->errand);
    for (int node = 0; node < flow->graph->node_count; node++)
        pthread_cond_broadcast(&flow->queues[node].filled);
    flow_unlock(flow);
}

void hands_stop(struct flow *flow)
{
    tell_to_stop(flow);
    for (struct hand *hand; (hand = flow->hands); free(hand)) {
        flow->hands = hand->next;
        pthread_join(hand->thread, NULL);
        item_free(&hand->item);
    }
}

static bool has_items_before_cut(struct flow *flow)
{
    bool has_items = false;
    for (int i = 0; i < flow->graph->segment_count && !has_items; i++) {
        struct segment *segment = &flow->segments[i];
        pthread_mutex_lock(&segment->intake);
        flow_lock(flow);
        has_items = segment->batches ? segment->batches->first_item < segment->cut
                                     : segment->open && segment->items_made < segment->cut;
        flow_unlock(flow);
        pthread_mutex_unlock(&segment->intake);
    }
    return has_items;
}

/* Other threads may still be in a stage, so the stream stays in memory. */
static void wind_up(struct flow *flow)
{
    for (double start_s = clock_seconds(); has_items_before_cut(flow);)
        pause_since(start_s);
    tell_to_stop(flow);
    pthread_join(flow->clerk->thread, NULL);
    flow_lock(flow);
    for (const struct hand *hand = flow->hands; hand != flow->clerk; hand = hand->next)
        pthread_detach(hand->thread);
    flow_unlock(flow);
    if (flow->courier)
        courier_end(flow);
}

/* Locked. Returns whether this is the first exit. The items before it run again. */
static bool cut_at_exit(struct flow *flow, struct task *task)
{
    const struct batch *batch = task->step->batch;
    bool is_first = !flow->is_exiting;
    flow->is_exiting = true;
    flow_cut(flow, batch->segment->number, batch->first_item + task->first + task->work->done);
    task->work = NULL; /* the stage's frames are still there, and may point into it */
    task_repeat(flow, task);
    return is_first;
}

void hands_exit(struct yoke_item *item, int status)
{
    (void)status;
    struct flow *flow = flow_of(item);
    struct hand *hand = (struct hand *)item;
    if (item == &flow->source) {
        yoke_stream_close(item, &(struct yoke_status){0});
        return;
    }
    flow_lock(flow);
    bool is_first = !flow->is_exiting;
    if (hand->node == NONE) {
        cut_at_exit(flow, hand->task);
        add_hand(flow, replicate, NONE, &(struct yoke_status){0});
    } else {
        flow->is_exiting = true;
        flow_cut(flow, flow->graph->segment_count - 1, 0);
    }
    flow_unlock(flow);
    if (!is_first)
        park();
    wind_up(flow);
}

static void *exit_in_turn(void *argument)
{
    struct flow *flow = argument;
    wind_up(flow);
    exit(flow->exit_status);
}

void hands_exit_for(struct flow *flow, struct task *task)
{
    pthread_t thread;
    int status = task->work->exit_status;
    if (!cut_at_exit(flow, task))
        return;
    flow->exit_status = status;
    if (start_stage_thread(&thread, exit_in_turn, flow))
        _Exit(status);
}
