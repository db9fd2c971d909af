/* A loop inside a team that already exists, as generated code runs it: <yoke/call.h>. */
#include "base/clock.h"
#include "base/common.h"
#include "memory/blocks.h"
#include "runtime/check.h"
#include "runtime/exact.h"
#include "runtime/heat.h"
#include "runtime/meeting.h"
#include "runtime/runtime.h"
#include "runtime/share.h"
#include "runtime/timeline.h"

enum { DYNAMIC_PARTS_PER_THREAD = 32 };

/* Whether a team should meet even with no other device. A sum must not depend on whether it did. */
static bool needs_balance(const struct yoke_loop *loop, int threads)
{
    return threads > 1 && !keeps_parts(loop) && runtime.settings.schedule == SCHEDULE_LPS &&
           (loop->flags & (YOKE_LOOP_UNEVEN | YOKE_LOOP_DYNAMIC | YOKE_LOOP_NOWAIT |
                           YOKE_LOOP_FLOAT_SUM)) == YOKE_LOOP_UNEVEN;
}

/* Under a dynamic schedule one thread may take several chunks in a row, so they can be joined. */
EXPORT void yoke_cut_parts(struct yoke_parts *parts, const struct yoke_call *call)
{
    long chunk = call->chunk;
    parts->iterations = call_iterations(call);
    parts->size = MAX(chunk, 0);
    parts->threads = call->loop->team->current_threads();
    parts->count = parts->met = 0;
    struct notes *notes = parts->iterations ? notes_for(call->loop) : NULL;
    parts->may_meet = notes && (call->loop->flags & YOKE_LOOP_ANYWHERE) &&
                      !runtime.settings.check && (!notes->is_brief || share_is_demanded()) &&
                      (share_is_conceivable() || needs_balance(call->loop, parts->threads));
    parts->may_meet |= notes && (call->loop->flags & YOKE_LOOP_MEETS) && !runtime.settings.check;
    if (call->loop->flags & YOKE_LOOP_DYNAMIC) {
        const struct yoke_loop *loop = call->loop;
        struct launch launch = {.iterations = {loop, NULL, call->counts, {0, 0}, NULL},
                                .notes = notes};
        long pieces = (long)parts->threads * DYNAMIC_PARTS_PER_THREAD, unit = MAX(chunk, 1);
        long grain = notes ? launch_grain(&launch, parts->iterations, parts->threads) : 1;
        long wanted = MAX(parts->iterations / pieces / grain, 1) * grain;
        parts->size = (wanted + unit - 1) / unit * unit;
    }
    if (parts->iterations)
        parts->count = parts->size ? (parts->iterations - 1) / parts->size + 1
                                   : MIN(parts->threads, parts->iterations);
}

EXPORT void yoke_meet(struct yoke_parts *parts, struct yoke_call *call, const void *identity)
{
    struct launch launch;
    if (!launch_admit(&launch, notes_for(call->loop), call,
                      (struct yoke_range){0, parts->iterations}, false))
        return;
    launch.threads = parts->threads;
    launch.sums = parts->totals;
    parts->met = ((call->loop->flags & YOKE_LOOP_MEETS) ||
                  needs_balance(call->loop, parts->threads) || share_is_tempting(&launch)) &&
                 meeting_attend(&launch, identity);
}

static void hand_back_totals(const struct yoke_parts *parts, const struct yoke_call *call)
{
    struct notes *notes = notes_for(call->loop);
    notes->launches++;
    call->loop->merge_sums(call->sums, parts->totals);
}

static void run_part(const struct launch *launch)
{
    run_on_thread(launch, launch->iterations.range, launch->sums);
}

EXPORT int yoke_run_part(struct yoke_parts *parts, struct yoke_call *call, long part)
{
    if (parts->met) {
        if (part == 0)
            hand_back_totals(parts, call);
        return 1;
    }
    long begin = part * parts->size;
    parts->left =
        parts->size
            ? (struct yoke_range){begin, begin + MIN(parts->size, parts->iterations - begin)}
            : even_part(parts->iterations, parts->count, part);
    struct launch launch;
    struct notes *notes = notes_for(call->loop);
    if (!notes || !heat_start(notes, call, range_length(parts->left), parts->threads, part == 0) ||
        !launch_admit(&launch, notes, call, parts->left, part == 0))
        return 0;
    notes->is_brief = notes->measured && notes->unit_s * launch.work * (double)parts->iterations <
                                             TEAM_BRIEF_S * parts->threads;
    bool timed =
        runtime.recording || ((call->loop->flags & YOKE_LOOP_ANYWHERE) && is_worth_timing(&launch));
    double start_s = timed ? clock_seconds() : 0;
    bool checks = runtime.settings.check;
    bool runs = !checks || (call->check = check_on_copy(&launch, true));
    if (runs && (call->loop->flags & YOKE_LOOP_EXACT_SUM))
        exact_run(&launch, run_part);
    else if (runs)
        run_part(&launch);
    if (timed) {
        double thread_s = clock_seconds() - start_s, share_s = thread_s / parts->threads;
        learn_home_speed(&launch, (double)range_length(parts->left), thread_s);
        if (runtime.tracing)
            timeline_note(call->loop, CPU_DEVICE, start_s, start_s + thread_s,
                          range_length(parts->left));
        notes->spent_s += thread_s;
        notes->seconds += share_s;
        notes->cpu.busy_s += share_s;
        notes->cpu.iterations += parts->left.end - parts->left.begin;
    }
    return launch_end(notes, call);
}

EXPORT int yoke_next_block(struct yoke_parts *parts, const struct yoke_call *call,
                           struct yoke_block *block)
{
    return take_block(&parts->left, call->counts, call->loop->dimensions, block);
}
