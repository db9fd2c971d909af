/* The calls that generated code makes: <yoke/call.h>. */
#include "runtime/launch.h"

#include "backends/cpu/cpu.h"
#include "base/clock.h"
#include "base/common.h"
#include "memory/blocks.h"
#include "runtime/check.h"
#include "runtime/runtime.h"
#include "runtime/share.h"

#include <stdio.h>

enum { DYNAMIC_PARTS_PER_THREAD = 32 };

/* 0 if there are none, or too many to count. */
static long iterations_of(const struct yoke_call *call)
{
    long total = 1;
    for (int d = 0; d < call->loop->dimensions; d++)
        if (call->counts[d] <= 0 || __builtin_mul_overflow(total, call->counts[d], &total))
            return 0;
    return total;
}

__attribute__((cold)) static void note_why(struct notes *notes, const struct yoke_call *call,
                                           const struct memo *memo)
{
    const struct yoke_shape *shape = &call->loop->shape;
    char *why = notes->why_declined;
    size_t bytes = sizeof notes->why_declined;
    if (notes->excluded)
        snprintf(why, bytes, "YOKE_LOOPS leaves it out");
    else if (call->unreadable)
        snprintf(why, bytes, "it may follow a pointer that is null or not valid");
    else if (!memo || memo->verdict == VERDICT_SAFE)
        snprintf(why, bytes,
                 memo ? "the program changed the rounding mode or the floating-point traps"
                      : "out of memory");
    else if (memo->verdict == VERDICT_WRAPS)
        snprintf(why, bytes, "a subscript or a counter may wrap around or leave its array");
    else if (memo->clash.other >= shape->array_count)
        snprintf(why, bytes, "'%.50s' may overlap a variable that the loop reads",
                 shape->arrays[memo->clash.written].name);
    else
        snprintf(why, bytes, "one iteration may write in '%.50s' what another uses in '%.50s'",
                 shape->arrays[memo->clash.written].name, shape->arrays[memo->clash.other].name);
}

/* `counted` is false for all parts of a team's loop but one. */
static bool admit(struct launch *launch, const struct yoke_call *call, struct yoke_range range,
                  bool counted)
{
    const struct yoke_loop *loop = call->loop;
    struct notes *notes = notes_for(loop);
    if (!notes)
        return false;
    const struct memo *memo = memo_for(&notes->memos, call);
    notes->launches += counted;
    if (!memo || memo->verdict != VERDICT_SAFE || call->unreadable || notes->excluded ||
        !cpu_has_default_arithmetic(loop->flags & YOKE_LOOP_FAST_MATH)) {
        notes->declined += counted;
        if (runtime.recording && !*notes->why_declined)
            note_why(notes, call, memo);
        if (runtime.settings.check && counted && !notes->excluded)
            check_declined(loop, notes->why_declined);
        return false;
    }
    *launch = (struct launch){
        {loop, call->arguments, call->counts, range}, call->sums, notes, memo->work, 1, NULL};
    return true;
}

void launch_run(const struct launch *launch)
{
    if (!(launch->iterations.loop->flags & YOKE_LOOP_ANYWHERE) || !share_launch(launch))
        run_at_home(launch, launch->iterations.range);
}

EXPORT int yoke_launch(struct yoke_call *call, int threads)
{
    struct launch launch;
    long total = iterations_of(call);
    if (!total || !admit(&launch, call, (struct yoke_range){0, total}, true))
        return 0;
    launch.threads = threads > 0 ? threads : call->loop->team->default_threads();
    launch.threads = MIN(launch.threads, runtime.quota);
    double start_s = runtime.recording ? clock_seconds() : 0;
    bool checks = runtime.settings.check;
    if (!checks || (call->check = check_on_copy(&launch, false)))
        launch_run(&launch);
    if (runtime.recording)
        launch.notes->seconds += clock_seconds() - start_s;
    return !checks;
}

/* Under a dynamic schedule one thread may take several chunks in a row, so they can be joined. */
EXPORT void yoke_cut_parts(struct yoke_parts *parts, const struct yoke_call *call, long chunk)
{
    *parts = (struct yoke_parts){.iterations = iterations_of(call),
                                 .size = MAX(chunk, 0),
                                 .threads = call->loop->team->current_threads()};
    if (call->loop->flags & YOKE_LOOP_DYNAMIC) {
        const struct yoke_loop *loop = call->loop;
        struct notes *notes = notes_for(loop);
        struct launch launch = {.iterations = {loop, NULL, call->counts, {0, 0}}, .notes = notes};
        long pieces = (long)parts->threads * DYNAMIC_PARTS_PER_THREAD, unit = MAX(chunk, 1);
        long grain = notes && parts->iterations
                         ? launch_grain(&launch, parts->iterations, parts->threads)
                         : 1;
        long wanted = MAX(parts->iterations / pieces / grain, 1) * grain;
        parts->size = (wanted + unit - 1) / unit * unit;
    }
    if (parts->iterations)
        parts->count = parts->size ? (parts->iterations - 1) / parts->size + 1
                                   : MIN(parts->threads, parts->iterations);
}

EXPORT int yoke_run_part(struct yoke_parts *parts, struct yoke_call *call, long part)
{
    long begin = part * parts->size;
    parts->left =
        parts->size
            ? (struct yoke_range){begin, begin + MIN(parts->size, parts->iterations - begin)}
            : even_part(parts->iterations, parts->count, part);
    struct launch launch;
    if (!admit(&launch, call, parts->left, part == 0))
        return 0;
    double start_s = runtime.recording ? clock_seconds() : 0;
    bool checks = runtime.settings.check;
    if (!checks || (call->check = check_on_copy(&launch, true)))
        run_on_thread(&launch, parts->left, launch.sums);
    if (runtime.recording) {
        double share_s = (clock_seconds() - start_s) / parts->threads;
        launch.notes->seconds += share_s;
        launch.notes->cpu.busy_s += share_s;
        launch.notes->cpu.iterations += parts->left.end - parts->left.begin;
    }
    return !checks;
}

EXPORT int yoke_next_block(struct yoke_parts *parts, const struct yoke_call *call,
                           struct yoke_block *block)
{
    return take_block(&parts->left, call->counts, call->loop->dimensions, block);
}
