/* A whole loop, as generated code launches it: <yoke/call.h>. */
#include "runtime/launch.h"

#include "backends/cpu/cpu.h"
#include "base/clock.h"
#include "base/common.h"
#include "runtime/check.h"
#include "runtime/exact.h"
#include "runtime/heat.h"
#include "runtime/meeting.h"
#include "runtime/models.h"
#include "runtime/predict.h"
#include "runtime/rows.h"
#include "runtime/runtime.h"
#include "runtime/stay.h"
#include "runtime/watch.h"

#include <stdio.h>

long call_iterations(const struct yoke_call *call)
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
    static const char *const OBSTACLES[] = {
        [NO_OBSTACLE] = "out of memory",
        [BAD_POINTER] = "it may follow a pointer that is null or not valid",
        [UNEVEN_ROWS] = "its row pointers are not evenly spaced; cut the rows from one block",
        [SHORT_ROWS] = "it does too little with each row to repay checking their pointers"};
    const struct yoke_shape *shape = &call->loop->shape;
    char *why = notes->why_declined;
    size_t bytes = sizeof notes->why_declined;
    if (!memo)
        snprintf(why, bytes, "%s",
                 notes->excluded ? "YOKE_LOOPS leaves it out" : OBSTACLES[call->obstacle]);
    else if (memo->verdict == VERDICT_SAFE)
        snprintf(why, bytes, "the program changed the rounding mode or the floating-point traps");
    else if (memo->verdict == VERDICT_WRAPS)
        snprintf(why, bytes, "a subscript or a counter may wrap around or leave its array");
    else if (memo->clash.other >= shape->array_count)
        snprintf(why, bytes, "'%.50s' may overlap a variable that the loop reads",
                 shape->arrays[memo->clash.written].name);
    else
        snprintf(why, bytes, "one iteration may write in '%.50s' what another uses in '%.50s'",
                 shape->arrays[memo->clash.written].name, shape->arrays[memo->clash.other].name);
}

bool launch_admit(struct launch *launch, struct notes *notes, struct yoke_call *call,
                  struct yoke_range range, bool counted)
{
    const struct yoke_loop *loop = call->loop;

    if ((loop->flags & YOKE_LOOP_ROWS) && !call->has_rows && !call->obstacle) {
        call->obstacle = find_rows(call, loop->team->default_threads());
        call->has_rows = 1;
    }
    const struct memo *memo =
        call->obstacle || notes->excluded ? NULL : memo_for(&notes->memos, call);
    notes->launches += counted;
    if (!memo || memo->verdict != VERDICT_SAFE ||
        !cpu_has_default_arithmetic(loop->flags & YOKE_LOOP_FAST_MATH)) {
        notes->declined += counted;
        if (runtime.recording && !*notes->why_declined)
            note_why(notes, call, memo);
        if (runtime.settings.check && counted && !notes->excluded)
            check_declined(loop, notes->why_declined);
        return false;
    }
    *launch = (struct launch){{loop, call->arguments, call->counts, range, NULL},
                              call->sums,
                              notes,
                              memo->work,
                              .threads = 1,
                              .chunk = call->chunk,
                              .watched = call->watched,
                              .load = &EVEN_LOAD,
                              .nest_work = memo->work,
                              .proof = memo->serial};
    return true;
}

void launch_fork(const struct launch *launch, thread_work *work, void *context, int threads)
{
    if (launch->meeting)
        meeting_fork(launch->meeting, work, context, threads);
    else
        launch->iterations.loop->team->fork(work, context, threads);
}

static void run_anywhere(const struct launch *launch)
{
    if (launch->watched && stay_launch(launch))
        return;
    if (!(launch->iterations.loop->flags & YOKE_LOOP_ANYWHERE) || !share_launch(launch))
        run_at_home(launch, launch->iterations.range);
}

/* The terms that other ranks make go to rank 0, which has the tree. */
void launch_run(const struct launch *launch)
{
    struct launch own = *launch;
    if (!own.spans) {
        models_recall(&own);
        predict_load(&own);
    }
    if ((own.iterations.loop->flags & YOKE_LOOP_EXACT_SUM) && !own.spans)
        exact_run(&own, run_anywhere);
    else
        run_anywhere(&own);
}

bool launch_end(struct notes *notes, struct yoke_call *call)
{
    if (call->follow_up)
        heat_finish(notes, call);
    call->follow_up = call->check != NULL;
    return !runtime.settings.check;
}

EXPORT void yoke_clear_sum(struct yoke_call *call, int index)
{
    union yoke_value identities[YOKE_MAX_SUMS];
    call->loop->clear_sums(identities);
    call->sums[index] = identities[index];
}

EXPORT int yoke_launch(struct yoke_call *call, int threads)
{
    struct launch launch;
    long total = call_iterations(call);
    struct notes *notes = total ? notes_for(call->loop) : NULL;
    bool keeps_data = call->watched && yoke_resident;
    if (!notes || (!keeps_data && !heat_start(notes, call, total, 1, true)) ||
        !launch_admit(&launch, notes, call, (struct yoke_range){0, total}, true)) {
        if (keeps_data && call->counts[0] > 0)
            yoke_settle(call->watched, "the loop runs as written");
        return 0;
    }
    launch.threads = threads > 0 ? threads : call->loop->team->default_threads();
    if (!(call->loop->flags & YOKE_LOOP_ORDERED))
        launch.threads = MIN(launch.threads, runtime.quota);
    double start_s = runtime.recording ? clock_seconds() : 0;
    bool checks = runtime.settings.check;
    if (!checks || (call->check = check_on_copy(&launch, call->loop->team->in_parallel())))
        launch_run(&launch);
    if (runtime.recording)
        launch.notes->seconds += clock_seconds() - start_s;
    return launch_end(notes, call);
}

EXPORT void yoke_follow_up(struct yoke_call *call)
{
    if (call->check)
        check_compare(call);
    else
        heat_finish(notes_for(call->loop), call);
    call->follow_up = 0;
}
