/* Carries a batch through the graph: starts each step once its inputs are whole, and joins the
 * results of its tasks. */
#include "base/clock.h"
#include "stream/flow.h"

#include <stdlib.h>

/* A cost that is not a positive number must not upset the sums. */
static const double LEAST_COST = 1e-9, MOST_COST = 1e30;

static struct step *step_new(const struct flow *flow, struct batch *batch, uint64_t nodes)
{
    struct step *step = zeroed(1, sizeof *step);
    *step = (struct step){
        .batch = batch, .whole = work_new(flow->graph, nodes, batch->count), .left = batch->count};
    memcpy(step->whole->skipped, batch->skipped, (size_t)batch->count * sizeof *batch->skipped);
    for (int c = 0; c < flow->graph->column_count; c++)
        if (column_enters(flow->graph, c, nodes))
            step->whole->columns[c] =
                (struct column){batch->columns[c].bytes, batch->columns[c].used, 0};
    batch->started |= nodes;
    return step;
}

struct step *steps_now_ready(struct flow *flow, struct batch *batch)
{
    const struct graph *graph = flow->graph;
    struct step *steps = NULL, **end = &steps;
    EACH_BIT (number, graph->members[batch->segment->number] & ~batch->started) {
        uint64_t nodes = graph->nodes[number].together, after = 0;
        EACH_BIT (member, nodes)
            after |= graph->nodes[member].after;
        if (!nodes || (nodes & batch->started) || (after & ~nodes & ~batch->done))
            continue;
        if (is_replicated(&graph->nodes[number]))
            nodes = mapping_chain(flow->mapping, (int)number, batch->done);
        *end = step_new(flow, batch, nodes);
        end = &(*end)->next;
    }
    return steps;
}

static void join_parts(const struct flow *flow, struct step *step)
{
    for (struct task *part; (part = step->parts); task_free(flow, part)) {
        step->parts = part->next;
        for (int c = 0; c < flow->graph->column_count; c++) {
            struct column *from = &part->work->columns[c], *to = &step->batch->columns[c];
            if (!column_leaves(flow->graph, c, step->whole->nodes))
                continue;
            if (from->capacity)
                column_move(to, from);
            else
                column_append(to, from->bytes, from->used);
        }
    }
}

static void recount_bytes(const struct flow *flow, struct batch *batch)
{
    batch->segment->bytes -= batch->bytes;
    batch->bytes = 0;
    for (int c = 0; c < flow->graph->column_count; c++) {
        const struct edge *edge = &flow->graph->columns[c];
        if (!(batch->done & BIT(edge->writer)))
            continue;
        if (!(edge->readers & flow->graph->members[batch->segment->number] & ~batch->done))
            column_free(&batch->columns[c]);
        batch->bytes += batch->columns[c].used;
    }
    batch->segment->bytes += batch->bytes;
}

static void retire(struct batch *batch)
{
    struct segment *segment = batch->segment;
    *batch->link = batch->next;
    *(batch->next ? &batch->next->link : &segment->end) = batch->link;
    segment->batch_count--;
    segment->item_count -= batch->count;
    free(batch->skipped);
    free(batch);
}

/* Returns the steps that it has made ready. */
static struct step *conclude(struct flow *flow, struct step *step)
{
    struct batch *batch = step->batch;
    struct segment *segment = batch->segment;
    join_parts(flow, step);
    flow_lock(flow);
    batch->done |= step->whole->nodes;
    recount_bytes(flow, batch);
    struct step *ready = steps_now_ready(flow, batch);
    if (!(flow->graph->members[segment->number] & ~batch->done))
        retire(batch);
    intake_note_room(flow, segment);
    tasks_announce(flow);
    flow_unlock(flow);
    work_free(flow->graph, step->whole);
    free(step->costs);
    free(step->keys);
    free(step);
    return ready;
}

/* Locked. Returns whether the step is whole. */
static bool add_part(struct task *task)
{
    struct step *step = task->step;
    struct task **link = &step->parts;
    while (*link && (*link)->first < task->first)
        link = &(*link)->next;
    task->next = *link;
    *link = task;
    for (int i = 0; i < task->work->done; i++)
        step->batch->skipped[task->first + i] |= task->work->skipped[i];
    step->left -= task->work->done;
    return !step->left;
}

static void offer_serial(struct flow *flow, struct step *step)
{
    int node = first_of(step->whole->nodes);
    struct queue *queue = &flow->queues[node];
    flow_lock(flow);
    struct step **link = &queue->steps;
    while (*link && (*link)->batch->number < step->batch->number)
        link = &(*link)->next;
    step->next = *link;
    *link = step;
    queue->length++;
    bool is_due = step->batch->number == queue->next_batch ||
                  (flow->graph->nodes[node].stage.flags & YOKE_UNORDERED);
    flow_unlock(flow);
    if (is_due)
        pthread_cond_signal(&queue->filled);
}

/* Gives each item its cost and its key, and returns a finished task for each run of items that the
 * journal has, in order. */
static struct task *appraise(struct flow *flow, struct step *step)
{
    struct work *whole = step->whole;
    const struct node *node = &flow->graph->nodes[first_of(whole->nodes)];
    if (!node->stage.cost && !flow->journal)
        return NULL;
    struct yoke_item item = {.scene = &flow->scene};
    struct task *found = NULL, **end = &found, *run = NULL;
    step->costs = node->stage.cost ? zeroed((size_t)whole->count, sizeof(double)) : NULL;
    step->keys = flow->journal ? zeroed((size_t)whole->count, sizeof(struct key)) : NULL;
    item_rewind(&item, whole);
    for (int i = 0; i < whole->count; i++, item_advance(&item, whole)) {
        bool runs = !(whole->skipped[i] & node->after);
        double cost = runs && step->costs ? node->stage.cost(&item) : 0;
        if (step->costs)
            step->costs[i] = cost > LEAST_COST ? MIN(cost, MOST_COST) : LEAST_COST;
        if (!runs || !step->keys) {
            run = NULL;
            continue;
        }
        step->keys[i] = key_of_item(flow->key, &item);
        struct column entry = journal_find(flow->journal, step->keys[i]);
        if (!entry.used) {
            run = NULL;
            continue;
        }
        if (!run) {
            run = *end = task_new(step, i, 0);
            run->work = work_new(flow->graph, whole->nodes, whole->count - i);
            end = &run->next;
        }
        entry_apply(flow->graph, entry, run->work);
        column_free(&entry);
    }
    item_free(&item);
    return found;
}

static struct step *offer_replicated(struct flow *flow, struct step *step)
{
    struct task *found = appraise(flow, step);
    struct task all = {.step = step, .node = first_of(step->whole->nodes)};
    int next = 0, count = step->whole->count;
    bool is_whole = false;
    flow_lock(flow);
    for (struct task *part; (part = found);) {
        found = part->next;
        tasks_cut(flow, &all, next, part->first - next);
        next = part->first + part->work->done;
        flow->mapping->accounts[all.node].journalled += part->work->done;
        is_whole = add_part(part);
    }
    tasks_cut(flow, &all, next, count - next);
    flow_unlock(flow);
    return is_whole ? conclude(flow, step) : NULL;
}

void steps_offer(struct flow *flow, struct step *steps)
{
    for (struct step *step; (step = steps);) {
        steps = step->next;
        if (is_replicated(&flow->graph->nodes[first_of(step->whole->nodes)]))
            steps_offer(flow, offer_replicated(flow, step));
        else
            offer_serial(flow, step);
    }
}

static double cost_of_done(const struct task *task)
{
    double cost = 0;
    for (int i = 0; task->step->costs && i < task->work->done; i++)
        cost += task->step->costs[task->first + i];
    return task->step->costs ? cost : task->work->done;
}

void step_finish_task(struct flow *flow, struct task *task)
{
    struct step *step = task->step;
    const struct work *work = task->work;
    struct yoke_status status;
    bool is_recorded =
        !step->keys || work->substitutes ||
        journal_add(flow->journal, flow->graph, work, step->keys + task->first, &status);
    flow_lock(flow);
    if (!is_recorded)
        flow_fail(flow, &status);
    if (is_replicated(&flow->graph->nodes[task->node])) {
        task_release(flow, task);
        flow->longest_task_s = MAX(flow->longest_task_s, work->seconds[task->node]);
    }
    if (!work->substitutes && mapping_learn(flow->mapping, task->rank, work, cost_of_done(task)))
        mapping_revise(flow->mapping, clock_seconds() - flow->start_s);
    tasks_cut(flow, task, task->first + work->done, task->count - work->done);
    bool is_whole = add_part(task);
    flow_unlock(flow);
    if (is_whole)
        steps_offer(flow, conclude(flow, step));
}
