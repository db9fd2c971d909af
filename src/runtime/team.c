/* Divides a range between this rank's threads. */
#include "base/clock.h"
#include "base/common.h"
#include "runtime/predict.h"
#include "runtime/runtime.h"
#include "schedule/crew.h"
#include "schedule/lesson.h"

#include <stdlib.h>

enum {
    THREADS_ON_STACK = 16,
    CHUNKS_PER_THREAD = 8,
    TIMINGS_PER_THREAD = 64,
    BLOCKS_PER_THREAD = 64
};

/* Below these times of a thread's, stealing loses more to cold caches than balance gains: where
 * iterations differ, and where only the threads do. */
static const double STEALS_ABOVE_S = 1e-5, WATCHED_ABOVE_S = 2e-4;

/* A chunk takes at least this long, and this part of a thread's time. */
static const double SHORTEST_CHUNK_S = 2e-6, FINEST = 0.004;

/* Threads that have got on less equally than this have a neighbour, or unequal cores. */
static const double UNEQUAL = 0.1;

/* Less equally than this, the costs that they were given are no guide. */
static const double MISLED = 0.25;

/* Of the nest's work, in a block that has sums of its own. */
static const double LEAST_BLOCK_WORK = 2e4;

enum division {
    EVENLY,
    IN_TURN,  /* a grain at a time, as a static schedule with a chunk does */
    GUIDED,   /* from one queue, in shrinking chunks... */
    DYNAMIC,  /* ...or a grain at a time... */
    BY_BLOCK, /* ...or so with sums that are merged in the grains' order */
    BY_LOAD
};

struct partial {
    alignas(64) union yoke_value sums[YOKE_MAX_SUMS];
    double busy_s, end_s, load;
    int timings;
    bool used;
};

struct team_run {
    const struct launch *launch;
    struct yoke_range range;
    long grain;
    bool timed;
    enum division division;
    struct partial *partials;
    union yoke_value *blocks; /* each one's sums */
    struct timing *timings;   /* each thread's, if they are wanted */
    struct crew crew;
    alignas(64) atomic_long next;
};

static struct yoke_range take_from_queue(struct team_run *run, int threads)
{
    long begin = atomic_load_explicit(&run->next, memory_order_relaxed), size;
    do {
        long left = run->range.end - begin;
        long grains =
            run->division == GUIDED ? left / run->grain / ((long)CHUNKS_PER_THREAD * threads) : 1;
        size = MIN(MAX(grains, 1) * run->grain, left);
    } while (size && !atomic_compare_exchange_weak(&run->next, &begin, begin + size));
    return (struct yoke_range){begin, begin + size};
}

static void run_blocks(struct team_run *run, int threads)
{
    const struct yoke_loop *loop = run->launch->iterations.loop;
    union yoke_value sums[YOKE_MAX_SUMS];
    for (struct yoke_range block; range_length(block = take_from_queue(run, threads));) {
        loop->clear_sums(sums);
        run_on_thread(run->launch, block, sums);
        memcpy(run->blocks + (block.begin - run->range.begin) / run->grain * loop->sum_count, sums,
               (size_t)loop->sum_count * sizeof *sums);
    }
}

static void run_by_load(struct team_run *run, int thread, union yoke_value *sums)
{
    struct partial *partial = &run->partials[thread];
    double start_s = run->timings ? clock_seconds() : 0;
    partial->load = partial->timings = 0;
    struct yoke_range chunk;
    for (int taken = 0; range_length(chunk = crew_take(&run->crew, thread, taken)); taken++) {
        run_on_thread(run->launch, chunk, sums);
        partial->load += load_of(run->launch->load, chunk);
        if (run->timings && taken < TIMINGS_PER_THREAD) {
            double end_s = clock_seconds();
            run->timings[thread * TIMINGS_PER_THREAD + partial->timings++] =
                (struct timing){chunk, end_s - start_s, HOME};
            start_s = end_s;
        }
    }
}

static void run_own(struct team_run *run, int thread, int threads, union yoke_value *sums)
{
    struct yoke_range all = run->range;
    if (run->division == EVENLY) {
        struct yoke_range grains =
            even_part((range_length(all) - 1) / run->grain + 1, threads, thread);
        run_on_thread(run->launch,
                      (struct yoke_range){all.begin + grains.begin * run->grain,
                                          MIN(all.begin + grains.end * run->grain, all.end)},
                      sums);
    } else if (run->division == IN_TURN) {
        for (long at = all.begin + thread * run->grain; at < all.end; at += threads * run->grain)
            run_on_thread(run->launch, (struct yoke_range){at, MIN(at + run->grain, all.end)},
                          sums);
    } else if (run->division == BY_BLOCK) {
        run_blocks(run, threads);
    } else if (run->division == BY_LOAD) {
        run_by_load(run, thread, sums);
    } else {
        for (struct yoke_range chunk; range_length(chunk = take_from_queue(run, threads));)
            run_on_thread(run->launch, chunk, sums);
    }
}

static void run_member(void *context, int thread, int threads)
{
    struct team_run *run = context;
    const struct yoke_loop *loop = run->launch->iterations.loop;
    union yoke_value sums[YOKE_MAX_SUMS];
    double start_s = run->timed ? clock_seconds() : 0;
    loop->clear_sums(sums);
    run_own(run, thread, threads, sums);
    if (!run->timed && !loop->sum_count)
        return;
    struct partial *partial = &run->partials[thread];
    memcpy(partial->sums, sums, (size_t)loop->sum_count * sizeof *sums);
    partial->end_s = run->timed ? clock_seconds() : 0;
    partial->busy_s = partial->end_s - start_s;
    partial->used = true;
}

/* Two names for one array may be a way to gather from what is written. */
static bool must_keep_parts(const struct launch *launch)
{
    const struct iterations *all = &launch->iterations;
    for (int a = 0; (all->loop->flags & YOKE_LOOP_ONLY_GATHERS) && a < all->loop->shape.array_count;
         a++)
        for (int b = 0; b < a; b++)
            if (all->arguments[a].pointer == all->arguments[b].pointer)
                return true;
    return keeps_parts(all->loop);
}

/* With fixed cuts and a fixed order of merging, a floating-point sum is the same in every run, as
 * it is under the static schedule that the program had. */
static enum division division_of(const struct launch *launch, double thread_s)
{
    static const enum division NAMED[] = {
        [SCHEDULE_STATIC] = EVENLY, [SCHEDULE_DYNAMIC] = DYNAMIC, [SCHEDULE_GUIDED] = GUIDED};
    unsigned flags = launch->iterations.loop->flags;
    if (must_keep_parts(launch))
        return flags & YOKE_LOOP_DYNAMIC ? GUIDED : launch->chunk > 0 ? IN_TURN : EVENLY;
    if (runtime.settings.schedule != SCHEDULE_LPS)
        return NAMED[runtime.settings.schedule];
    if ((flags & (YOKE_LOOP_FLOAT_SUM | YOKE_LOOP_EXACT_SUM | YOKE_LOOP_DYNAMIC)) ==
        YOKE_LOOP_FLOAT_SUM)
        return flags & YOKE_LOOP_UNEVEN ? BY_BLOCK : EVENLY;
    if (flags & (YOKE_LOOP_UNEVEN | YOKE_LOOP_DYNAMIC))
        return thread_s > STEALS_ABOVE_S || !launch->notes->measured ? BY_LOAD : EVENLY;
    return thread_s > WATCHED_ABOVE_S && launch->notes->unevenness > UNEQUAL ? BY_LOAD : EVENLY;
}

static long grain_of(const struct team_run *run, int threads)
{
    const struct launch *launch = run->launch;
    long length = range_length(run->range), grain = launch_grain(launch, length, 4L * threads);
    if (must_keep_parts(launch))
        return MIN(MAX(launch->chunk, 1), length);
    if (run->division == DYNAMIC && runtime.settings.chunk)
        return runtime.settings.chunk;
    if (run->division != DYNAMIC && run->division != BY_BLOCK)
        return grain;
    double blocks = MIN(MAX(launch->nest_work * (double)length / LEAST_BLOCK_WORK, threads),
                        BLOCKS_PER_THREAD * threads);
    return ((length - 1) / (long)blocks / grain + 1) * grain;
}

/* Where costs have been telling the truth, a thread takes most of its part at once, which also
 * gives the kernel the most to pack. Otherwise chunks are small enough to show where the load lies.
 */
static void muster(struct team_run *run, int threads, struct berth *berths, double thread_s)
{
    const struct launch *launch = run->launch;
    const struct notes *notes = launch->notes;
    bool is_foreseen = notes->measured && notes->foresight &&
                       launch->load == &notes->foresight->forecast.by_costs &&
                       notes->unevenness < MISLED;
    bool is_uneven =
        (launch->iterations.loop->flags & (YOKE_LOOP_UNEVEN | YOKE_LOOP_DYNAMIC)) && !is_foreseen;
    double part = load_of(launch->load, run->range) / threads;
    double least = part * MAX(launch->notes->measured ? SHORTEST_CHUNK_S / thread_s : 0, FINEST);
    run->crew =
        (struct crew){run->range, launch->load,
                      run->grain, is_uneven ? 0.5 : window_after(0, launch->notes->unevenness),
                      least,      is_uneven ? MAX(part / 16, 8 * least) : part,
                      threads,    berths};
    crew_start(&run->crew);
    run->timings = launch->foresight && run->timed
                       ? predict_timings(launch, threads * TIMINGS_PER_THREAD)
                       : NULL;
}

static void learn_load(const struct team_run *run, int threads)
{
    int count = 0;
    for (int t = 0; t < threads; t++)
        for (int i = 0; run->partials[t].used && i < run->partials[t].timings; i++)
            run->timings[count++] = run->timings[t * TIMINGS_PER_THREAD + i];
    run->launch->notes->errors += predict_learn(run->launch, run->timings, count, threads);
    run->launch->notes->predictions++;
}

/* By when the threads ended or, where they evened that out, by how much each did. */
static void learn_unevenness(const struct team_run *run, int threads, double start_s)
{
    double least = 1e300, most = 1e-300;
    for (const struct partial *partial = run->partials; partial < run->partials + threads;
         partial++) {
        if (!partial->used)
            continue;
        double own = run->division == BY_LOAD ? partial->load : partial->end_s - start_s;
        least = MIN(least, own);
        most = MAX(most, own);
    }
    double *unevenness = &run->launch->notes->unevenness, change = 1 - least / most - *unevenness;
    *unevenness += change / (change > 0 ? 2 : 4);
}

static double merge(const struct team_run *run, int threads)
{
    const struct launch *launch = run->launch;
    const struct yoke_loop *loop = launch->iterations.loop;
    double busy_s = 0;
    for (long i = 0; run->blocks && i * run->grain < range_length(run->range); i++)
        loop->merge_sums(launch->sums, run->blocks + i * loop->sum_count);
    for (int t = 0; t < threads; t++) {
        if (run->partials[t].used) {
            loop->merge_sums(launch->sums, run->partials[t].sums);
            busy_s += run->partials[t].busy_s;
        }
    }
    return busy_s;
}

double run_team(const struct launch *launch, struct yoke_range range, bool timed, double expected_s)
{
    struct partial few[THREADS_ON_STACK];
    struct berth berths[THREADS_ON_STACK];
    int threads = launch->threads;
    struct partial *many = threads > THREADS_ON_STACK
                               ? aligned_alloc(alignof(struct partial),
                                               (size_t)threads * (sizeof *many + sizeof *berths))
                               : NULL;
    threads = many ? threads : MIN(threads, THREADS_ON_STACK);
    double thread_s = expected_s / threads;
    struct team_run run = {launch,
                           range,
                           .timed = timed,
                           .division = division_of(launch, thread_s),
                           .partials = many ? many : few,
                           .next = range.begin};
    run.grain = grain_of(&run, threads);
    if (run.division == BY_BLOCK)
        run.blocks = grow_or_end(NULL, (size_t)(range_length(range) / run.grain + 1),
                                 (size_t)launch->iterations.loop->sum_count * sizeof *run.blocks);
    if (run.division == BY_LOAD)
        muster(&run, threads, many ? (struct berth *)(many + threads) : berths, thread_s);
    for (int t = 0; t < threads; t++)
        run.partials[t].used = false;

    double start_s = timed && (thread_s > WATCHED_ABOVE_S || run.timings) ? clock_seconds() : 0;
    launch_fork(launch, run_member, &run, threads);
    double busy_s = merge(&run, threads);
    if (run.timings)
        learn_load(&run, threads);
    if (start_s > 0)
        learn_unevenness(&run, threads, start_s);
    free(run.blocks);
    free(many);
    return busy_s;
}
