/* Runs iterations on this rank's own threads. */
#include "base/clock.h"
#include "base/common.h"
#include "memory/blocks.h"
#include "runtime/exact.h"
#include "runtime/runtime.h"
#include "runtime/timeline.h"

enum { TIMED_AT_FIRST = 4, TIMED_ONE_IN = 64 };

/* About what a fork and a join cost, and what each further thread adds. */
static const double FORK_S = 1.2e-6, THREAD_S = 5e-8;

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

void learn_home_speed(const struct launch *launch, double load, double thread_s)
{
    struct notes *notes = launch->notes;
    double unit_s = MAX(thread_s, 1e-9) / (MAX(load, 1e-9) * launch->work);
    notes->unit_s = notes->measured ? (notes->unit_s + unit_s) / 2 : unit_s;
    notes->measured = true;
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
    double load = load_of(launch->load, range), expected_s = notes->unit_s * launch->work * load;
    bool forks = threads > 1 && length > 1 &&
                 (expected_s * (threads - 1) > (FORK_S + THREAD_S * threads) * threads ||
                  (uneven && !notes->measured));
    bool timed = runtime.recording || is_worth_timing(launch);
    double start_s = runtime.tracing ? clock_seconds() : 0;
    double busy_s =
        forks ? run_team(launch, range, timed, expected_s) : run_inline(launch, range, timed);
    notes->cpu.iterations += length;
    if (runtime.tracing)
        timeline_note(launch->iterations.loop, CPU_DEVICE, start_s, clock_seconds(), length);
    if (timed) {
        learn_home_speed(launch, load, busy_s);
        notes->cpu.busy_s += forks ? busy_s / threads : busy_s;
        notes->spent_s += forks ? busy_s / threads : busy_s;
    }
}
