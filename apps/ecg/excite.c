/* Spreads excitation from cell to cell, event by event. A cell fires when the first impulse reaches
 * it after it has recovered, so block, fusion, escape and re-entry need no rules of their own. */
#include "ecg/activity.h"

#include "base/common.h"
#include "common/progress.h"

static const double FIRST_BEAT = 30; /* ms, so that a record starts at rest */

/* Muscle is refractory for this part of its action potential. */
static const double REFRACTORY_PART = 0.9, LEAST_DURATION = 40;

/* Durations follow the cube root of the cycle, as QT does by Fridericia, up to this cycle. */
static const double LONGEST_CYCLE = 1500;

enum { DIRECTIONS = 26 };

struct event {
    double time;
    int cell;
    enum { IMPULSE, OWN_BEAT, STIMULUS } cause;
};

struct state {
    double fired, recovered;
    double awaited; /* the first impulse that is on its way, and will find it recovered */
};

struct spread {
    struct arena *arena, scratch;
    const struct heart *heart;
    const struct settings *settings;
    struct activity *activity;
    struct state *states;
    LIST(struct event) heap;
    int waiting; /* of the heap's items */
    int steps[DIRECTIONS];
    struct vec ways[DIRECTIONS];
};

static void schedule(struct spread *spread, struct event event)
{
    if (spread->waiting == spread->heap.count)
        PUSH(&spread->scratch, spread->heap, event);
    struct event *heap = spread->heap.items;
    int at = spread->waiting++;
    for (; at && heap[(at - 1) / 2].time > event.time; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = event;
}

static struct event take_next(struct spread *spread)
{
    struct event *heap = spread->heap.items, next = heap[0], last = heap[--spread->waiting];
    int at = 0;
    for (int child = 1; child < spread->waiting; at = child, child = 2 * at + 1) {
        child += child + 1 < spread->waiting && heap[child + 1].time < heap[child].time;
        if (heap[child].time >= last.time)
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return next;
}

static void send(struct spread *spread, int cell, double time)
{
    struct state *state = &spread->states[cell];
    if (time >= state->recovered && time < state->awaited) {
        state->awaited = time;
        schedule(spread, (struct event){time, cell, IMPULSE});
    }
}

static const struct properties *properties_of(const struct spread *spread, int cell)
{
    return &spread->settings->tissues[spread->heart->cells.items[cell].tissue];
}

/* A wave from a point is an ellipsoid, longest along the fibre. */
static void send_to_neighbours(struct spread *spread, int from, double time)
{
    for (int i = 0; i < DIRECTIONS; i++) {
        int to = heart_neighbour(spread->heart, from, spread->steps[i]);
        const struct properties *tissue = properties_of(spread, to);
        if (spread->states[to].recovered > time || tissue->speed == 0)
            continue;
        double along = dot(spread->ways[i], spread->heart->cells.items[to].fibre);
        double across_squared = fmax(dot(spread->ways[i], spread->ways[i]) - along * along, 0);
        send(spread, to,
             time + sqrt(along * along / (tissue->speed * tissue->speed) +
                         across_squared / (tissue->cross_speed * tissue->cross_speed)));
    }
}

/* The sooner after its recovery the AV node is entered, the slower it conducts. */
static void send_along_links(struct spread *spread, int from, double time)
{
    const struct link *links = spread->heart->links.items;
    for (int i = spread->heart->cells.items[from].first_link; i != NO_CELL; i = links[i].next) {
        const struct properties *tissue = properties_of(spread, links[i].to);
        double rested = time - spread->states[links[i].to].recovered;
        if (rested < 0 || tissue->speed == 0)
            continue;
        double slowing = tissue->slowing ? tissue->slowing * exp(-rested / tissue->recovery) : 0;
        send(spread, links[i].to, time + links[i].delay * (1 + slowing));
    }
}

/* Before its first beat, a cell is used to the sinus rate. */
static double cycle_before(const struct spread *spread, int cell, double time)
{
    double fired = spread->states[cell].fired, rate = spread->settings->tissues[SINUS_NODE].rate;
    return fmin(isfinite(fired) ? time - fired : 60000 / fmax(rate, 1), LONGEST_CYCLE);
}

static void fire(struct spread *spread, int index, double time)
{
    const struct cell *cell = &spread->heart->cells.items[index];
    const struct properties *tissue = properties_of(spread, index);
    bool is_muscle = index < spread->heart->muscle;
    double scale = cell->tissue == AV_NODE ? 1 : cbrt(cycle_before(spread, index, time) / 1000);
    double duration = fmax(scale * (tissue->duration + cell->extra_duration), LEAST_DURATION);
    double refractory =
        is_muscle ? REFRACTORY_PART * duration : fmax(scale * tissue->refractory, LEAST_DURATION);
    spread->states[index] = (struct state){time, time + refractory, INFINITY};
    if (is_muscle) {
        int source = is_atrial(cell->tissue) ? OF_ATRIA : OF_VENTRICLES;
        pulses_add(spread->arena, &spread->activity->of[source], index, tissue, time, duration);
        send_to_neighbours(spread, index, time);
    }
    send_along_links(spread, index, time);
    if (tissue->rate > 0 && spread->heart->pacemakers[cell->tissue] == index)
        schedule(spread,
                 (struct event){time + fmax(60000 / tissue->rate, refractory), index, OWN_BEAT});
}

/* Any beat resets a pacemaker, so the fastest one leads. */
static bool is_due(const struct spread *spread, struct event event)
{
    const struct state *state = &spread->states[event.cell];
    if (event.time < state->recovered)
        return false;
    if (event.cause == OWN_BEAT)
        return event.time >= state->fired + 60000 / properties_of(spread, event.cell)->rate;
    return event.cause == STIMULUS || event.time == state->awaited;
}

static void start(struct spread *spread)
{
    const struct heart *heart = spread->heart;
    const struct settings *settings = spread->settings;
    for (int i = 0; i < DIRECTIONS; i++) {
        int code = i + (i >= DIRECTIONS / 2);
        int x = code % 3 - 1, y = code / 3 % 3 - 1, z = code / 9 - 1;
        spread->steps[i] = x + y * heart->lattice.stride[1] + z * heart->lattice.stride[2];
        spread->ways[i] = times(heart->lattice.spacing, vec(x, y, z));
    }
    spread->states = NEW_ARRAY(&spread->scratch, struct state, heart->cells.count);
    for (int i = 0; i < heart->cells.count; i++)
        spread->states[i] = (struct state){-INFINITY, -INFINITY, INFINITY};
    for (enum tissue tissue = 0; tissue < TISSUES; tissue++) {
        double rate = settings->tissues[tissue].rate;
        if (rate > 0)
            schedule(spread, (struct event){tissue == SINUS_NODE ? FIRST_BEAT : 60000 / rate,
                                            heart->pacemakers[tissue], OWN_BEAT});
    }
    for (int i = 0; i < settings->stimulus.count && heart->stimulated != NO_CELL; i++)
        schedule(spread, (struct event){settings->stimulus.start + i * settings->stimulus.interval,
                                        heart->stimulated, STIMULUS});
}

bool excite(struct arena *arena, const struct heart *heart, const struct settings *settings,
            struct activity *activity, struct yoke_status *status)
{
    *activity = (struct activity){0};
    struct spread spread = {
        .arena = arena, .heart = heart, .settings = settings, .activity = activity};
    struct progress progress = progress_start("excitation");
    start(&spread);
    long fired = 0;
    while (spread.waiting && spread.heap.items[0].time < settings->duration &&
           fired <= MOST_PULSES) {
        struct event event = take_next(&spread);
        if (!is_due(&spread, event))
            continue;
        fire(&spread, event.cell, event.time);
        if (++fired % 4096 == 0)
            progress_show(&progress, event.time / settings->duration);
    }
    progress_end(&progress);
    arena_free(&spread.scratch);
    return fired <= MOST_PULSES ||
           status_fail(status, "the record has more than the limit of 50 million action "
                               "potentials; use a shorter --duration or a wider --spacing");
}
