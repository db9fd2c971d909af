/* Runs iterations on this rank's own threads. */
#include "base/clock.h"
#include "base/common.h"
#include "memory/blocks.h"
#include "runtime/exact.h"
#include "runtime/runtime.h"
#include "schedule/plan.h"

#include <stdalign.h>
#include <stdlib.h>

enum { TIMED_AT_FIRST = 4, TIMED_ONE_IN = 64, THREADS_ON_STACK = 16, CHUNKS_PER_THREAD = 8 };

/* About what a fork and a join cost, and what each further thread adds. */
static const double FORK_S = 1.2e-6, THREAD_S = 5e-8;

/* Below this, threads that take chunks in turn lose more to cold caches than balance gains. */
static const double DYNAMIC_ABOVE_S = 2e-4;

struct partial {
    alignas(64) union yoke_value sums[YOKE_MAX_SUMS];
    double busy_s;
    bool used;
};

struct team_run {
    const struct launch *launch;
    struct yoke_range range;
    long grain;
    bool timed, dynamic;
    struct partial *partials;
    alignas(64) atomic_long next;
    bool deals_chunks; /* of one grain, to the threads in turn */
};

void run_on_thread(const struct launch *launch, struct yoke_range range, union yoke_value *sums)
{
    const struct iterations *all = &launch->iterations;
    if (launch->tree) {
        exact_run_on_thread(launch, range, sums);
        return;
    }
    for (struct yoke_block block; take_block(&range, all->counts, all->loop->dimensions, &block);)
        launch->notes->kernel->run(all->arguments, &block, sums);
}

long launch_grain(const struct launch *launch, long length, long pieces)
{
    const struct yoke_cpu_kernel *kernel = launch->notes->kernel;
    long grain = kernel->grain, most = MAX(length / (4 * pieces), 1);
    for (int d = launch->iterations.loop->dimensions - 1;
         d > kernel->grain_dimension && grain <= length; d--)
        grain *= launch->iterations.counts[d];
    while (grain > most)
        grain /= 2;
    return grain;
}

struct yoke_range even_part(long count, long parts, long part)
{
    long size = count / parts, larger = count % parts, begin = part * size + MIN(part, larger);
    return (struct yoke_range){begin, begin + size + (part < larger)};
}

void learn_home_speed(const struct launch *launch, long iterations, double thread_s)
{
    struct notes *notes = launch->notes;
    double unit_s = MAX(thread_s, 1e-9) / ((double)iterations * launch->work);
    notes->unit_s = notes->measured ? (notes->unit_s + unit_s) / 2 : unit_s;
    notes->measured = true;
}

/* Chunks shrink towards the end, so that the threads finish together. */
static struct yoke_range take_chunk(struct team_run *run, int threads)
{
    long begin = atomic_load_explicit(&run->next, memory_order_relaxed), size;
    do {
        long left = run->range.end - begin,
             grains = left / run->grain / ((long)CHUNKS_PER_THREAD * threads);
        size = MIN(MAX(grains, 1) * run->grain, left);
    } while (size && !atomic_compare_exchange_weak(&run->next, &begin, begin + size));
    return (struct yoke_range){begin, begin + size};
}

static void run_member(void *context, int thread, int threads)
{
    struct team_run *run = context;
    const struct yoke_loop *loop = run->launch->iterations.loop;
    union yoke_value sums[YOKE_MAX_SUMS];
    double start_s = run->timed ? clock_seconds() : 0;
    loop->clear_sums(sums);
    if (run->dynamic) {
        for (struct yoke_range chunk; range_length(chunk = take_chunk(run, threads));)
            run_on_thread(run->launch, chunk, sums);
    } else if (run->deals_chunks) {
        for (long at = run->range.begin + thread * run->grain; at < run->range.end;
             at += threads * run->grain)
            run_on_thread(run->launch,
                          (struct yoke_range){at, MIN(at + run->grain, run->range.end)}, sums);
    } else {
        struct yoke_range grains =
            even_part((range_length(run->range) - 1) / run->grain + 1, threads, thread);
        struct yoke_range own = {run->range.begin + grains.begin * run->grain,
                                 run->range.begin + grains.end * run->grain};
        run_on_thread(run->launch, (struct yoke_range){own.begin, MIN(own.end, run->range.end)},
                      sums);
    }
    if (!run->timed && !loop->sum_count)
        return;
    struct partial *partial = &run->partials[thread];
    memcpy(partial->sums, sums, (size_t)loop->sum_count * sizeof *sums);
    partial->busy_s = run->timed ? clock_seconds() - start_s : 0;
    partial->used = true;
}

/* With a fixed split and a fixed order of merging, a floating-point sum is the same in every run,
 * as it is under the static schedule that the program had. */
static bool wants_dynamic(const struct yoke_loop *loop, double expected_s, bool measured)
{
    if (loop->flags & (YOKE_LOOP_DYNAMIC | YOKE_LOOP_ORDERED))
        return loop->flags & YOKE_LOOP_DYNAMIC;
    return (loop->flags & YOKE_LOOP_UNEVEN) && !(loop->flags & YOKE_LOOP_FLOAT_SUM) &&
           (expected_s > DYNAMIC_ABOVE_S || !measured);
}

/* Returns the threads' time, added up. */
static double run_team(const struct launch *launch, struct yoke_range range, int threads,
                       bool timed, double expected_s)
{
    const struct yoke_loop *loop = launch->iterations.loop;
    struct partial few[THREADS_ON_STACK];
    struct partial *many =
        threads > THREADS_ON_STACK
            ? aligned_alloc(alignof(struct partial), (size_t)threads * sizeof *many)
            : NULL;
    struct team_run run = {launch,
                           range,
                           0,
                           timed,
                           wants_dynamic(loop, expected_s, launch->notes->measured),
                           many ? many : few,
                           range.begin,
                           false};
    threads = many ? threads : MIN(threads, THREADS_ON_STACK);
    run.grain = launch_grain(launch, range_length(range), 4L * threads);
    if (loop->flags & YOKE_LOOP_ORDERED) {
        run.grain = MIN(MAX(launch->chunk, 1), range_length(range));
        run.deals_chunks = launch->chunk > 0;
    }
    for (int i = 0; i < threads; i++)
        run.partials[i].used = false;
    launch_fork(launch, run_member, &run, threads);
    double busy_s = 0;
    for (int i = 0; i < threads; i++) {
        if (run.partials[i].used) {
            loop->merge_sums(launch->sums, run.partials[i].sums);
            busy_s += run.partials[i].busy_s;
        }
    }
    free(many);
    return busy_s;
}

static double run_inline(const struct launch *launch, struct yoke_range range, bool timed)
{
    const struct yoke_loop *loop = launch->iterations.loop;
    union yoke_value sums[YOKE_MAX_SUMS];
    double start_s = timed ? clock_seconds() : 0;
    if (loop->sum_count)
        loop->clear_sums(sums);
    run_on_thread(launch, range, sums);
    if (loop->sum_count)
        loop->merge_sums(launch->sums, sums);
    return timed ? clock_seconds() - start_s : 0;
}

/* Data decides how long an uneven loop takes, so it is always timed. */
bool is_worth_timing(const struct launch *launch)
{
    struct notes *notes = launch->notes;
    unsigned long runs = notes->runs++;
    return (launch->iterations.loop->flags & YOKE_LOOP_UNEVEN) || runs < TIMED_AT_FIRST ||
           runs % TIMED_ONE_IN == 0 ||
           notes->unit_s * launch->work * (double)range_length(launch->iterations.range) >
               20 * FORK_S;
}

/* An uneven loop forks until it has been timed.
 * libgomp ends and restarts threads when a team's size changes, so a team is whole or absent. */
void run_at_home(const struct launch *launch, struct yoke_range range)
{
    struct notes *notes = launch->notes;
    bool uneven = launch->iterations.loop->flags & YOKE_LOOP_UNEVEN;
    long length = range_length(range);
    int threads = MAX(launch->threads, 1);
    double expected_s = notes->unit_s * launch->work * (double)length;
    bool forks = threads > 1 && length > 1 &&
                 (expected_s * (threads - 1) > (FORK_S + THREAD_S * threads) * threads ||
                  (uneven && !notes->measured));
    bool timed = runtime.recording || is_worth_timing(launch);
    double busy_s = forks ? run_team(launch, range, threads, timed, expected_s)
                          : run_inline(launch, range, timed);
    notes->cpu.iterations += length;
    if (timed) {
        learn_home_speed(launch, length, busy_s);
        notes->cpu.busy_s += forks ? busy_s / threads : busy_s;
        notes->spent_s += forks ? busy_s / threads : busy_s;
    }
}
