/* The calling thread sees to the letters, and a thread for each slot runs the stages. */
#include "stream/visit.h"

#include "base/clock.h"
#include "runtime/runtime.h"
#include "stream/exits.h"
#include "stream/identity.h"
#include "stream/letters.h"
#include "stream/line.h"
#include "stream/means.h"
#include "stream/threads.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static const double PULSE_S = 0.25;
static const double SHORTEST_NAP_S = 2e-5, BUSY_NAP_S = 3e-4, LONGEST_NAP_S = 4e-3,
                    BACKLOG_NAP_S = 0.02;

struct job {
    struct job *next;
    struct column letter; /* the task's, and then its result's */
    struct work *work;
};

struct replica {
    struct yoke_item item; /* first, so that an item leads to its replica */
    struct replica *next;
    pthread_t thread;
    struct job *job;
};

struct visit {
    struct scene scene; /* first, so that an item leads to its visit */
    struct graph *graph;
    struct line line;
    stage_function *prepare;
    int with_count;
    struct means means;
    struct column start; /* the letter in which the `with` data lies */
    struct yoke_bytes *with;
    double active_s, pulsed_s;

    pthread_mutex_t lock;
    pthread_cond_t work, results;
    struct job *waiting, *finished;
    struct load load;
    struct replica *replicas;
    bool is_prepared, stops, has_parked;
};

static void append_job(struct job **list, struct job *job)
{
    while (*list)
        list = &(*list)->next;
    *list = job;
    job->next = NULL;
}

static const struct yoke_needs *needs_of(const struct visit *visit, const struct job *job)
{
    return &visit->graph->nodes[first_of(job->work->nodes)].stage.needs;
}

static void finish_job(struct visit *visit, struct job *job)
{
    struct column result = result_letter(visit->graph, heading_of(&job->letter)->id, job->work);
    const struct yoke_needs *needs = needs_of(visit, job);
    work_free(visit->graph, job->work);
    column_free(&job->letter);
    *job = (struct job){.letter = result};
    pthread_mutex_lock(&visit->lock);
    load_add(&visit->load, needs, -1);
    append_job(&visit->finished, job);
    pthread_mutex_unlock(&visit->lock);
    pthread_cond_signal(&visit->results);
}

static void *replicate(void *argument)
{
    struct replica *replica = argument;
    struct visit *visit = (struct visit *)replica->item.scene;
    replica->item.node = visit->graph->nodes;
    if (!replica->next && visit->prepare)
        visit->prepare(&replica->item);
    pthread_mutex_lock(&visit->lock);
    visit->is_prepared |= !replica->next;
    while (!visit->stops) {
        struct job *job = replica->job = visit->waiting;
        if (!job || !visit->is_prepared ||
            !load_has_room(&visit->load, &visit->means, needs_of(visit, job), 1)) {
            pthread_cond_wait(&visit->work, &visit->lock);
            continue;
        }
        if ((visit->waiting = job->next))
            pthread_cond_signal(&visit->work);
        load_add(&visit->load, needs_of(visit, job), 1);
        pthread_mutex_unlock(&visit->lock);
        set_loop_threads(needs_of(visit, job)->cores);
        exits_watch(&replica->item);
        item_perform(&replica->item, job->work);
        exits_watch(NULL);
        finish_job(visit, job);
        pthread_mutex_lock(&visit->lock);
    }
    pthread_mutex_unlock(&visit->lock);
    return NULL;
}

/* Locked. The first one prepares. A rank that cannot go on ends, and so counts as lost. */
static void add_replica(struct visit *visit)
{
    struct replica *replica = zeroed(1, sizeof *replica);
    replica->item.scene = &visit->scene;
    replica->next = visit->replicas;
    visit->replicas = replica;
    int error = start_stage_thread(&replica->thread, replicate, replica);
    if (error) {
        say("rank %d cannot start a thread: %s", runtime.rank, strerror(error));
        _exit(EXIT_FAILURE);
    }
}

/* Rank 0 does the exiting. This thread cannot come back from here, so another takes its place. */
static void report_exit(struct yoke_item *item, int status)
{
    struct visit *visit = (struct visit *)item->scene;
    struct job *job = ((struct replica *)item)->job;
    job->work->exits = true;
    job->work->exit_status = status;
    pthread_mutex_lock(&visit->lock);
    visit->has_parked = true;
    add_replica(visit);
    pthread_mutex_unlock(&visit->lock);
    finish_job(visit, job);
    pthread_cond_signal(&visit->work);
    park();
}

static bool read_plan(struct visit *visit, const struct column *letter, struct yoke_status *status)
{
    struct yoke_stream stream;
    struct yoke_stage stages[YOKE_MAX_STAGES];
    const struct value *value = value_next(column_first(letter));
    memcpy(&stream, value->data, sizeof stream);
    stream.name = (value = value_next(value))->data;
    stream.stages = stages;
    const char *folder = (value = value_next(value))->data;
    if (*folder && chdir(folder) != 0 && errno != ENOENT) /* a host need share no disk */
        say("warning: rank %d cannot enter '%s', so relative paths mean other files there: %s",
            runtime.rank, folder, strerror(errno));
    value = value_next(value);
    bool is_found = address_find((const struct address *)value->data, &visit->prepare, status);
    for (int i = 0; is_found && i < stream.stage_count; i++) {
        memcpy(&stages[i], (value = value_next(value))->data, sizeof *stages);
        value = value_next(value);
        stages[i].name = value->bytes ? value->data : NULL;
        value = value_next(value);
        is_found = address_find((const struct address *)value->data, &stages[i].run, status);
    }
    visit->with_count = stream.with_count;
    return is_found && (visit->graph = graph_new(&stream, status));
}

static void answer_plan(struct visit *visit, const struct column *plan)
{
    struct yoke_status status = {""};
    if (read_plan(visit, plan, &status))
        visit->means = own_means(visit->graph);
    struct column letter = letter_new((struct heading){.kind = LETTER_MEANS});
    column_put(&letter, &visit->means, sizeof visit->means);
    column_put(&letter, status.message, strlen(status.message) + 1);
    line_send(&visit->line, letter);
}

static void start(struct visit *visit, struct column letter)
{
    const struct value *value = value_next(column_first(&letter));
    memcpy(&visit->means, value->data, sizeof visit->means);
    visit->start = letter;
    visit->with = zeroed((size_t)visit->with_count, sizeof *visit->with);
    for (int i = 0; i < visit->with_count; i++) {
        value = value_next(value);
        visit->with[i] = (struct yoke_bytes){value->data, value->bytes};
    }
    visit->scene = (struct scene){.graph = visit->graph,
                                  .with = visit->with,
                                  .with_count = visit->with_count,
                                  .exits = report_exit};
    exits_expect();
    pthread_mutex_lock(&visit->lock);
    for (int i = 0; i < visit->means.slots; i++)
        add_replica(visit);
    pthread_mutex_unlock(&visit->lock);
}

static void take_task(struct visit *visit, struct column letter)
{
    struct job *job = zeroed(1, sizeof *job);
    *job = (struct job){NULL, letter, task_from(visit->graph, &letter)};
    pthread_mutex_lock(&visit->lock);
    append_job(&visit->waiting, job);
    pthread_mutex_unlock(&visit->lock);
    pthread_cond_signal(&visit->work);
}

/* Returns false at the last one. */
static bool read_letters(struct visit *visit)
{
    for (struct column letter; line_receive(&visit->line, &letter);) {
        enum letter_kind kind = heading_of(&letter)->kind;
        visit->active_s = clock_seconds();
        if (kind == LETTER_TASK) {
            take_task(visit, letter);
        } else if (kind == LETTER_ECHO) {
            line_send(&visit->line, letter);
        } else if (kind == LETTER_START) {
            start(visit, letter);
        } else {
            if (kind == LETTER_PLAN)
                answer_plan(visit, &letter);
            column_free(&letter);
        }
        if (kind == LETTER_END)
            return false;
    }
    return true;
}

static double cpu_seconds(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* None goes while another is on its way, so they cannot pile up for a rank 0 that is stopped. */
static void pulse(struct visit *visit)
{
    if (clock_seconds() - visit->pulsed_s < PULSE_S || visit->line.going || !visit->start.used)
        return;
    double cpu_s = cpu_seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu_seconds(CLOCK_THREAD_CPUTIME_ID);
    line_send(&visit->line, letter_new((struct heading){.kind = LETTER_PULSE, .cpu_s = cpu_s}));
    visit->pulsed_s = clock_seconds();
}

/* Locked. A finished task wakes it, so it need look often only while a slot may be idle. */
static double nap_for(const struct visit *visit)
{
    double quiet_s = clock_seconds() - visit->active_s, nap_s = MAX(quiet_s / 4, SHORTEST_NAP_S);
    if (visit->waiting && !line_needs_care(&visit->line))
        return BACKLOG_NAP_S;
    if (visit->load.cores >= visit->means.slots && !visit->line.coming)
        nap_s = MAX(nap_s, BUSY_NAP_S);
    return MIN(nap_s, LONGEST_NAP_S);
}

static void send_results(struct visit *visit)
{
    pthread_mutex_lock(&visit->lock);
    if (!visit->finished)
        await_for(&visit->results, &visit->lock, nap_for(visit));
    struct job *jobs = visit->finished;
    visit->finished = NULL;
    pthread_mutex_unlock(&visit->lock);
    for (struct job *job; (job = jobs); free(job)) {
        jobs = job->next;
        line_send(&visit->line, job->letter);
        visit->active_s = clock_seconds();
    }
}

/* If the program is exiting, stages may still be running, and all that they use must stay. */
static void leave(struct visit *visit)
{
    pthread_mutex_lock(&visit->lock);
    visit->stops = true;
    bool is_busy = visit->load.tasks || visit->waiting || visit->finished || visit->has_parked;
    pthread_cond_broadcast(&visit->work);
    for (const struct replica *at = visit->replicas; is_busy && at; at = at->next)
        pthread_detach(at->thread);
    pthread_mutex_unlock(&visit->lock);
    if (is_busy)
        return;
    for (struct replica *replica; (replica = visit->replicas); free(replica)) {
        visit->replicas = replica->next;
        pthread_join(replica->thread, NULL);
        item_free(&replica->item);
    }
    if (visit->graph)
        graph_free(visit->graph);
    column_free(&visit->start);
    free(visit->with);
    free(visit);
}

void visit(const struct yoke_transport *transport)
{
    struct visit *visit = zeroed(1, sizeof *visit);
    visit->line = (struct line){.transport = transport};
    visit->active_s = clock_seconds();
    pthread_mutex_init(&visit->lock, NULL);
    pthread_cond_init(&visit->work, NULL);
    make_timed(&visit->results);
    while (read_letters(visit)) {
        pulse(visit);
        if (visit->start.used)
            send_results(visit);
        else
            pause_since(visit->active_s); /* its link is being timed */
    }
    line_send(&visit->line, letter_new((struct heading){.kind = LETTER_END}));
    for (struct column none; visit->line.going; pause_since(visit->active_s))
        line_receive(&visit->line, &none);
    leave(visit);
}
