/* Cuts steps into tasks of a useful size, and keeps account of who holds each. */
#include "stream/flow.h"

#include <stdlib.h>

/* A task whose items turn out far heavier than predicted is cut again. */
static const double LEAST_LIMIT_S = 4 * TASK_S;

enum { FATAL_KILLS = 2 };

struct task *task_new(struct step *step, int first, int count)
{
    struct task *task = zeroed(1, sizeof *task);
    *task = (struct task){.step = step,
                          .node = first_of(step->whole->nodes),
                          .first = first,
                          .count = count,
                          .bound_rank = NONE};
    return task;
}

void task_free(const struct flow *flow, struct task *task)
{
    work_free(flow->graph, task->work);
    column_free(&task->letter);
    free(task);
}

void tasks_announce(struct flow *flow)
{
    if (!flow->ready)
        return;
    if (flow->idle_replicas)
        pthread_cond_signal(&flow->work);
    if (flow->ranks_are_hungry &&
        (flow->mapping->accounts[flow->ready->node].fused_with == NONE || flow->ready->kills)) {
        flow->ranks_are_hungry = false;
        pthread_cond_signal(&flow->errand);
    }
}

static int next_in_turn(struct flow *flow, int node)
{
    for (int i = 0; i < flow->mapping->rank_count; i++) {
        int rank = (int)(flow->mapping->accounts[node].turns++ % flow->mapping->rank_count);
        if (usage_of(flow->mapping, node, rank)->is_mapped)
            return rank;
    }
    return NONE;
}

static bool goes_before(const struct task *a, const struct task *b)
{
    const struct batch *first = a->step->batch, *second = b->step->batch;
    if (first->segment != second->segment)
        return first->segment > second->segment;
    return first->number < second->number;
}

static void enqueue(struct flow *flow, struct task *task)
{
    if (task->kills >= FATAL_KILLS)
        task->bound_rank = 0;
    else if (flow->mapping->spreads && !task->kills)
        task->bound_rank = next_in_turn(flow, task->node);
    struct task **link = &flow->ready;
    while (*link && !goes_before(task, *link))
        link = &(*link)->next;
    task->next = *link;
    *link = task;
    task->step->batch->segment->ready_count++;
    flow->mapping->accounts[task->node].queued_cost += task->cost;
}

/* The new tasks inherit the history of `from`. A suspect item travels alone. */
void tasks_cut(struct flow *flow, const struct task *from, int first, int count)
{
    struct step *step = from->step;
    double unit_s = mapping_unit_s(flow->mapping, from->node, NONE);
    double most = unit_s && !from->kills ? 1.5 * flow->task_s / unit_s : 0;
    for (int end = first + count; first < end;) {
        struct task *task = task_new(step, first, 0);
        task->kills = from->kills;
        task->is_patient = from->is_patient;
        do {
            task->cost += step->costs ? step->costs[first] : 1;
            task->count++;
        } while (++first < end && task->cost + (step->costs ? step->costs[first] : 1) <= most);
        enqueue(flow, task);
    }
    tasks_announce(flow);
}

void task_open(struct flow *flow, struct task *task)
{
    const struct work *whole = task->step->whole;
    const struct batch *batch = task->step->batch;
    struct work *work = task->work = work_new(flow->graph, whole->nodes, task->count);
    memcpy(work->skipped, whole->skipped + task->first,
           (size_t)task->count * sizeof *work->skipped);
    for (long i = MAX(batch->segment->cut - batch->first_item - task->first, 0); i < task->count;
         i++)
        work->skipped[i] = ~(uint64_t)0;
    for (int c = 0; c < flow->graph->column_count; c++)
        if (whole->columns[c].used)
            work->columns[c] = task->count == whole->count
                                   ? whole->columns[c]
                                   : column_slice(&whole->columns[c], task->first, task->count);
}

static void report_fatal(struct flow *flow, const struct task *task)
{
    const struct yoke_stage *stage = &flow->graph->nodes[task->node].stage;
    struct yoke_status status;
    status_fail(&status, "item %ld has killed two ranks in stage '%.99s', and is not tried again",
                task->step->batch->first_item + task->first, stage->name);
    if (stage->fatal || flow->has_failed)
        say("%s: %s", flow->graph->name, status.message);
    if (!stage->fatal)
        flow_note_failure(flow, &status);
}

struct task *task_take(struct flow *flow, int rank)
{
    struct task **link = pick_task(flow, rank), *task = link ? *link : NULL;
    if (!task)
        return NULL;
    *link = task->next;
    struct segment *segment = task->step->batch->segment;
    struct account *account = &flow->mapping->accounts[task->node];
    segment->ready_count--;
    account->queued_cost = MAX(account->queued_cost - task->cost, 0);
    usage_of(flow->mapping, task->node, rank)->held_cost += task->cost;
    load_add(&flow->sites[rank].load, &flow->graph->nodes[task->node].stage.needs, 1);
    flow->sites[rank].has_suspect = rank && task->kills;
    task->rank = rank;
    task->expected_s = task->cost * mapping_unit_s(flow->mapping, task->node, rank);
    task_open(flow, task);
    task->work->limit_s = LEAST_LIMIT_S + 2 * task->expected_s;
    if ((task->work->substitutes = task->kills >= FATAL_KILLS))
        report_fatal(flow, task);
    intake_note_room(flow, segment);
    return task;
}

void task_release(struct flow *flow, struct task *task)
{
    struct usage *usage = usage_of(flow->mapping, task->node, task->rank);
    usage->held_cost = MAX(usage->held_cost - task->cost, 0);
    load_add(&flow->sites[task->rank].load, &flow->graph->nodes[task->node].stage.needs, -1);
    flow->sites[task->rank].has_suspect = false;
}

void task_repeat(struct flow *flow, struct task *task)
{
    task_release(flow, task);
    flow->mapping->accounts[task->node].repeated += task->count;
    tasks_cut(flow, task, task->first, task->count);
    task_free(flow, task);
}
