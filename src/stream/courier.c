/* Sends tasks out, takes results in, and takes back the tasks of a rank that is lost. */
#include "stream/courier.h"

#include "base/clock.h"
#include "runtime/runtime.h"

static const double SHORTEST_NAP_S = 2e-5, USUAL_NAP_S = 1e-3, LONGEST_NAP_S = 0.01;

static const double LONGEST_TICK_S = 0.25;

/* A large letter holds up the pulses behind it; no link is slower than this. */
static const double SLOWEST_BYTE_S = 1e-6;

/* Stages that use no processor may be waiting for good reason, so they get this many times as long
 * as any task has yet taken, on top of the patience. */
enum { IDLE_ALLOWANCE = 20 };

double courier_tick(struct courier *courier)
{
    double now_s = clock_seconds(), passed_s = now_s - courier->polled_s;
    courier->polled_s = now_s;
    return MIN(passed_s, LONGEST_TICK_S);
}

bool peer_is_overdue(struct peer *peer, double more_s)
{
    peer->silent_s += more_s;
    return peer->silent_s > runtime.settings.patience_s + (double)peer->line.bytes * SLOWEST_BYTE_S;
}

bool courier_deal(struct flow *flow)
{
    struct courier *courier = flow->courier;
    bool has_dealt = false, is_dealing = flow->ready;
    while (is_dealing) { /* one each at a time, so that no rank hoards */
        is_dealing = false;
        for (int rank = 1; rank < courier->rank_count; rank++) {
            struct peer *peer = &courier->peers[rank];
            struct task *task = peer->is_gone ? NULL : task_take(flow, rank), **end = &peer->unsent;
            if (!task)
                continue;
            while (*end)
                end = &(*end)->next;
            *end = task;
            task->next = NULL;
            task->id = ++courier->last_id;
            has_dealt = is_dealing = true;
        }
    }
    flow->ranks_are_hungry = false;
    for (int rank = 1; rank < courier->rank_count; rank++)
        flow->ranks_are_hungry |= !courier->peers[rank].is_gone &&
                                  flow->sites[rank].load.cores < flow->mapping->means[rank].slots;
    return has_dealt;
}

static void send_tasks(struct flow *flow, struct peer *peer)
{
    for (struct task *task; (task = peer->unsent);) {
        peer->unsent = task->next;
        task->next = peer->tasks;
        peer->tasks = task;
        line_send(&peer->line, task_letter(flow->graph, task->id, task->work));
        flow->courier->active_s = clock_seconds();
    }
}

static void take_result(struct flow *flow, struct peer *peer, struct column letter)
{
    struct task **link = &peer->tasks;
    while ((*link)->id != heading_of(&letter)->id)
        link = &(*link)->next;
    struct task *task = *link;
    *link = task->next;
    task->letter = letter;
    result_from(flow->graph, &letter, task->work);
    peer->idle_s = 0;
    flow->courier->active_s = clock_seconds();
    if (task->work->exits) {
        flow_lock(flow);
        hands_exit_for(flow, task);
        flow_unlock(flow);
    } else {
        step_finish_task(flow, task);
    }
}

static void take_pulse(struct peer *peer, const struct heading *heading)
{
    double now_s = clock_seconds(), passed_s = MIN(now_s - peer->pulsed_s, 2 * LONGEST_TICK_S);
    bool is_idle = peer->tasks && heading->cpu_s - peer->cpu_s < passed_s / 1000;
    peer->idle_s = is_idle ? peer->idle_s + passed_s : 0;
    peer->cpu_s = heading->cpu_s;
    peer->pulsed_s = now_s;
}

/* Locked. Only a rank that another can stand in for is given up on such weak evidence. */
static bool seems_stuck(const struct flow *flow, const struct peer *peer)
{
    if (!flow->longest_task_s ||
        peer->idle_s < runtime.settings.patience_s + IDLE_ALLOWANCE * flow->longest_task_s)
        return false;
    for (const struct task *task = peer->tasks; task; task = task->next) {
        int able = 0;
        for (int rank = 0; rank < flow->mapping->rank_count; rank++)
            able += means_meet(&flow->mapping->means[rank],
                               &flow->graph->nodes[task->node].stage.needs);
        if (task->is_patient || able < 2 || peer->idle_s < IDLE_ALLOWANCE * task->expected_s)
            return false;
    }
    return true;
}

/* Locked. */
static void lose(struct flow *flow, struct peer *peer, const char *how, bool blames_items)
{
    struct yoke_status status, lack;
    long items = 0;
    peer->is_gone = flow->mapping->means[peer->line.rank].lost = true;
    peer->line.transport->give_up(peer->line.rank);
    mapping_revise(flow->mapping, clock_seconds() - flow->start_s);
    for (struct task *task; (task = peer->tasks); task_repeat(flow, task)) {
        peer->tasks = task->next;
        items += task->count;
        task->kills += blames_items;
        task->is_patient |= !blames_items;
    }
    say("warning: rank %d %s; the stream goes on without it, and runs %ld item%s again",
        peer->line.rank, how, items, items == 1 ? "" : "s");
    if (!mapping_check(flow->mapping, &lack)) {
        status_fail(&status, "without rank %d, %.400s", peer->line.rank, lack.message);
        flow_fail(flow, &status);
    }
    pthread_cond_broadcast(&flow->work);
}

static void check_health(struct flow *flow, struct peer *peer, double passed_s)
{
    bool has_died = peer->line.transport->is_lost(peer->line.rank);
    bool is_silent = peer_is_overdue(peer, passed_s);
    if (!has_died && !is_silent && peer->idle_s < runtime.settings.patience_s)
        return;
    flow_lock(flow);
    if (has_died || is_silent)
        lose(flow, peer, has_died ? "was lost" : "has stopped answering", true);
    else if (seems_stuck(flow, peer))
        lose(flow, peer, "has stalled in a stage", false);
    flow_unlock(flow);
}

/* While tasks wait on a rank, a late look costs nothing. Otherwise it should be a small part of a
 * task. The newest tasks come first, and are the ones that wait. */
static double nap_for(const struct flow *flow, const struct peer *peer)
{
    double quiet_s = clock_seconds() - flow->courier->active_s, nap_s = quiet_s / 16, waiting_s = 0;
    if (!peer->tasks && !peer->line.bytes)
        return LONGEST_NAP_S;
    int waiting = -peer->slots;
    for (const struct task *task = peer->tasks; task; task = task->next)
        waiting++;
    for (const struct task *task = peer->tasks; task; task = task->next) {
        waiting_s += waiting-- > 0 ? task->expected_s / peer->slots : 0;
        if (!peer->line.coming)
            nap_s = MAX(nap_s, MAX(line_needs_care(&peer->line) ? 0 : waiting_s / 2,
                                   MIN(task->expected_s / 32, USUAL_NAP_S)));
    }
    return MIN(MAX(nap_s, SHORTEST_NAP_S), LONGEST_NAP_S);
}

double courier_poll(struct flow *flow)
{
    struct courier *courier = flow->courier;
    double passed_s = courier_tick(courier), nap_s = LONGEST_NAP_S;
    for (struct peer *peer = courier->peers + 1; peer < courier->peers + courier->rank_count;
         peer++) {
        if (peer->is_gone)
            continue;
        send_tasks(flow, peer);
        for (struct column letter; line_receive(&peer->line, &letter);) {
            peer->silent_s = 0;
            if (heading_of(&letter)->kind == LETTER_RESULT) {
                take_result(flow, peer, letter);
            } else {
                take_pulse(peer, heading_of(&letter));
                column_free(&letter);
            }
        }
        check_health(flow, peer, passed_s);
        nap_s = MIN(nap_s, peer->is_gone ? LONGEST_NAP_S : nap_for(flow, peer));
    }
    return nap_s;
}
