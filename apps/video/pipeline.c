/*   inputs -> plan* -> cut -> score* -> pair -> mend* -> write        (* on any rank)
 *                                   \-> progress
 *
 * `score` decodes each piece once and guesses the pairs by time; `pair` decides them from the whole
 * clip's thumbnails; `mend` decodes again only where the guess was wrong. */
#include "video/pipeline.h"

#include "common/progress.h"
#include "video/gather.h"
#include "video/plan.h"
#include "video/scoring.h"

#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>
#include <yoke/stream.h>

enum field {
    F_JOB,
    F_PATHS,  /* two strings */
    F_STAMPS, /* each file's size and time, so that a journal knows when it has changed */
    F_PIECES,
    F_REFERENCE_FRAMES,
    F_DISTORTED_FRAMES,
    F_SCORES,
    F_IS_LAST /* of its job */
};

#define F(name) YOKE_FIELD(F_##name)
#define FILES (F(JOB) | F(PATHS) | F(STAMPS))
#define FINDINGS (F(REFERENCE_FRAMES) | F(DISTORTED_FRAMES) | F(SCORES))

/* Among this many, the heaviest goes first. */
enum { WINDOW = 512 };

/* Decoders get threads of their own below this many pieces, or for one that is this long. */
enum { FEW_PIECES = 8, LONG_PIECE_S = 10 };

static const double NO_WORK_S = 1e-6;

struct run {
    const struct errand *errand;
    struct gathering gathering;
    struct tally tally;
    bool is_tallying;
    int written, failures;

    pthread_mutex_t lock; /* for the terminal, and what follows */
    struct progress progress;
    char bar[64];
    int planned;
    double planned_s, done_s;
};

static const void *get_all(struct yoke_item *item, enum field field, size_t each, long *count)
{
    unsigned long bytes;
    const void *start = yoke_get(item, field, &bytes);
    *count = (long)(bytes / each);
    return start;
}

static const struct job *job_in(struct yoke_item *item)
{
    return yoke_get(item, F_JOB, NULL);
}

static const struct piece *piece_in(struct yoke_item *item)
{
    return yoke_get(item, F_PIECES, NULL);
}

static bool is_last(struct yoke_item *item)
{
    return *(const bool *)yoke_get(item, F_IS_LAST, NULL);
}

static void get_paths(struct yoke_item *item, const char *paths[SIDES])
{
    paths[REFERENCE] = yoke_get(item, F_PATHS, NULL);
    paths[DISTORTED] = paths[REFERENCE] + strlen(paths[REFERENCE]) + 1;
}

static void *pass_on(struct yoke_item *item, enum field field)
{
    unsigned long bytes;
    const void *start = yoke_get(item, field, &bytes);
    return yoke_put(item, field, start, bytes);
}

/* The journal hashes every byte, so a new piece's padding must be zero. */
static struct piece *yield_piece(struct yoke_item *item, double cost_s, bool wants_threads,
                                 bool is_final)
{
    struct piece *piece = memset(yoke_put(item, F_PIECES, NULL, sizeof *piece), 0, sizeof *piece);
    piece->cost_s = cost_s;
    piece->wants_threads = wants_threads;
    pass_on(item, F_PATHS);
    pass_on(item, F_STAMPS);
    yoke_put(item, F_IS_LAST, &is_final, sizeof is_final);
    return piece;
}

static double cost_of(struct yoke_item *item)
{
    return piece_in(item)->cost_s;
}

static void give_up(struct yoke_item *item)
{
    struct job *job = pass_on(item, F_JOB);
    status_fail(&job->error, "two ranks died while they read it");
}

static void plan(struct yoke_item *item)
{
    struct arena arena = {0};
    const char *paths[SIDES];
    get_paths(item, paths);
    piece_list pieces =
        plan_job(&arena, pass_on(item, F_JOB), paths, *(const double *)yoke_with(item, 0, NULL));
    yoke_put(item, F_PIECES, pieces.items, (size_t)pieces.count * sizeof *pieces.items);
    arena_free(&arena);
}

static void give_up_planning(struct yoke_item *item)
{
    give_up(item);
    yoke_put(item, F_PIECES, &(struct piece){.cost_s = NO_WORK_S}, sizeof(struct piece));
}

static void cut(struct yoke_item *item)
{
    struct run *run = yoke_context(item);
    long count;
    const struct piece *pieces = get_all(item, F_PIECES, sizeof *pieces, &count);
    pthread_mutex_lock(&run->lock);
    run->planned++;
    for (long i = 0; i < count; i++)
        run->planned_s += pieces[i].cost_s;
    pthread_mutex_unlock(&run->lock);
    for (long i = 0; i < count; i++) {
        bool wants_threads =
            count * run->errand->inputs.count < FEW_PIECES || pieces[i].cost_s > LONG_PIECE_S;
        struct piece *piece = yield_piece(item, pieces[i].cost_s, wants_threads, i == count - 1);
        memcpy(piece, &pieces[i], offsetof(struct piece, cost_s));
        pass_on(item, F_JOB);
        if (!yoke_yield(item))
            return;
    }
}

static void score(struct yoke_item *item)
{
    struct job *job = pass_on(item, F_JOB);
    if (job_has_failed(job))
        return;
    struct arena arena = {0};
    const char *paths[SIDES];
    get_paths(item, paths);
    struct findings found = score_piece(&arena, job, paths, piece_in(item));
    for (enum side side = REFERENCE; side < SIDES; side++)
        yoke_put(item, F_REFERENCE_FRAMES + (int)side, found.sightings[side].items,
                 (size_t)found.sightings[side].count * sizeof(struct sighting));
    yoke_put(item, F_SCORES, found.scores.items, (size_t)found.scores.count * sizeof(struct score));
    arena_free(&arena);
}

/* Clips that have not been planned yet count as the mean of those that have. */
static void show_progress(struct yoke_item *item)
{
    static const char FULL[] = "####################";
    struct run *run = yoke_context(item);
    pthread_mutex_lock(&run->lock);
    run->done_s += cost_of(item);
    double done = MIN(run->done_s / run->planned_s, 1) * run->planned / run->errand->inputs.count;
    snprintf(run->bar, sizeof run->bar, "video [%-20.*s]", (int)(20 * done), FULL);
    if (done < 0.999)
        progress_show(&run->progress, done);
    pthread_mutex_unlock(&run->lock);
}

static void yield_batches(struct yoke_item *item, struct gathering *gathering)
{
    for (long i = 0, count = gathering->batches.count; i < count; i++) {
        struct score_range batch = *(const struct score_range *)spool_at(&gathering->batches, i);
        struct score *scores = yoke_put(item, F_SCORES, NULL, (size_t)batch.count * sizeof *scores);
        bool has_stale = gathering_recall(gathering, &batch, scores);
        yield_piece(item, has_stale ? batch.cost_s : NO_WORK_S, batch.wants_threads,
                    i == count - 1);
        yoke_put(item, F_JOB, &gathering->job, sizeof gathering->job);
        if (!yoke_yield(item))
            return;
    }
}

static void pair(struct yoke_item *item)
{
    struct gathering *gathering = &((struct run *)yoke_context(item))->gathering;
    long count;
    gather_job(gathering, job_in(item));
    for (enum side side = REFERENCE; side < SIDES; side++) {
        const struct sighting *sightings =
            get_all(item, F_REFERENCE_FRAMES + side, sizeof *sightings, &count);
        gather_sightings(gathering, side, sightings, count);
    }
    const struct score *scores = get_all(item, F_SCORES, sizeof *scores, &count);
    gather_scores(gathering, piece_in(item), scores, count);
    if (!is_last(item))
        return;
    gathering_pair(gathering);
    yield_batches(item, gathering);
    gathering_clear(gathering);
}

static void mend(struct yoke_item *item)
{
    struct job *job = pass_on(item, F_JOB);
    struct score *scores = pass_on(item, F_SCORES);
    const char *paths[SIDES];
    long count;
    get_paths(item, paths);
    get_all(item, F_SCORES, sizeof *scores, &count);
    if (cost_of(item) > NO_WORK_S)
        rescore(job, paths, piece_in(item)->wants_threads, scores, count);
}

/* Takes over the row. */
static void publish(struct run *run, json_t *row, const struct tally *tally)
{
    for (struct sink *sink = run->errand->sinks;
         sink < run->errand->sinks + run->errand->sink_count; sink++)
        if (sink->takes_frames == !tally)
            sink_add(sink, row, &run->errand->inputs.items[run->written], tally);
    json_decref(row);
}

static void end_job(struct run *run)
{
    tally_end(&run->tally);
    pthread_mutex_lock(&run->lock);
    if (isatty(STDOUT_FILENO))
        progress_end(&run->progress);
    publish(run, row_of_job(&run->errand->inputs.items[run->written], &run->tally), &run->tally);
    fflush(stdout);
    pthread_mutex_unlock(&run->lock);
    run->failures += job_has_failed(&run->tally.job);
    run->written++;
}

static void write_out(struct yoke_item *item)
{
    struct run *run = yoke_context(item);
    struct job *job = &run->tally.job;
    bool wants_frames = false;
    for (int i = 0; i < run->errand->sink_count; i++)
        wants_frames |= run->errand->sinks[i].takes_frames;
    if (!run->is_tallying)
        tally_start(&run->tally, job_in(item));
    else if (!job_has_failed(job))
        job->error = job_in(item)->error;
    long count;
    const struct score *scores = get_all(item, F_SCORES, sizeof *scores, &count);
    for (long i = 0; i < count && !job_has_failed(job); i++) {
        tally_add(&run->tally, &scores[i]);
        if (wants_frames)
            publish(run, row_of_frame(&run->errand->inputs.items[run->written], job, &scores[i]),
                    NULL);
    }
    run->is_tallying = !is_last(item);
    if (is_last(item))
        end_job(run);
}

static const struct yoke_stage STAGES[] = {
    {"plan", plan, YOKE_REPLICATE, FILES, F(JOB) | F(PIECES), .fatal = give_up_planning},
    {"cut", cut, YOKE_YIELDS, FILES | F(PIECES), .out = FILES | F(PIECES) | F(IS_LAST)},
    {"score", score, YOKE_REPLICATE, FILES | F(PIECES), F(JOB) | FINDINGS, .cost = cost_of,
     .fatal = give_up},
    {"progress", show_progress, YOKE_UNORDERED, .in = F(JOB) | F(PIECES)},
    {"pair", pair, YOKE_YIELDS, FILES | FINDINGS | F(PIECES) | F(IS_LAST),
     .out = FILES | F(PIECES) | F(SCORES) | F(IS_LAST)},
    {"mend", mend, YOKE_REPLICATE, FILES | F(PIECES) | F(SCORES), F(JOB) | F(SCORES),
     .cost = cost_of, .fatal = give_up},
    {"write", write_out, .in = F(JOB) | F(SCORES) | F(IS_LAST)}};

static void put_input(struct yoke_item *source, const struct errand *errand,
                      const struct input *input)
{
    const char *reference = input->paths[REFERENCE] ? input->paths[REFERENCE] : "";
    struct job *job = memset(yoke_put(source, F_JOB, NULL, sizeof *job), 0, sizeof *job);
    job->has_reference = *reference;
    job->metrics = job->has_reference ? errand->pair_metrics : errand->lone_metrics;
    char *paths =
        yoke_put(source, F_PATHS, NULL, strlen(reference) + strlen(input->paths[DISTORTED]) + 2);
    stpcpy(stpcpy(paths, reference) + 1, input->paths[DISTORTED]);
    struct {
        int64_t bytes;
        struct timespec modified, changed;
    } stamps[SIDES] = {0};
    for (enum side side = first_side(job); side < SIDES; side++) {
        struct stat about;
        if (stat(input->paths[side], &about) == 0)
            stamps[side] = (__typeof__(*stamps)){about.st_size, about.st_mtim, about.st_ctim};
    }
    yoke_put(source, F_STAMPS, stamps, sizeof stamps);
}

int run_pipeline(const struct errand *errand, struct yoke_status *status)
{
    struct run run = {.errand = errand, .lock = PTHREAD_MUTEX_INITIALIZER};
    run.progress = progress_start(run.bar);
    gathering_start(&run.gathering);
    struct yoke_stream stream = {.name = "video",
                                 .stages = STAGES,
                                 .stage_count = COUNT(STAGES),
                                 .window = WINDOW,
                                 .with =
                                     &(struct yoke_bytes){&errand->piece_s, sizeof errand->piece_s},
                                 .with_count = 1,
                                 .context = &run};
    struct yoke_item *source = yoke_stream_open(&stream, status);
    if (!source)
        return -1;
    for (int i = 0; i < errand->inputs.count; i++) {
        put_input(source, errand, &errand->inputs.items[i]);
        if (!yoke_yield(source))
            break;
    }
    bool is_complete = yoke_stream_close(source, status);
    progress_end(&run.progress);
    gathering_clear(&run.gathering);
    return is_complete ? run.failures : -1;
}
