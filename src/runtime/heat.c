#include "runtime/heat.h"

#include "base/clock.h"
#include "runtime/runtime.h"
#include "runtime/share.h"

#include <stdio.h>

/* A result that may differ in its last bits must not depend on a clock. */
bool heat_start(struct notes *notes, struct yoke_call *call, long iterations, int threads,
                bool counted)
{
    if ((call->loop->flags & (YOKE_LOOP_INEXACT | YOKE_LOOP_FLOAT_SUM | YOKE_LOOP_EITHER_ZERO)) ||
        notes->excluded || share_is_demanded() || runtime.settings.require_gpu)
        return true;
    enum turn turn = contest_turn(&notes->contest, iterations);
    if (turn == TURN_LIFTED)
        return true;
    bool has_lost = turn == TURN_WRITTEN || turn == TURN_WATCH_WRITTEN;
    notes->launches += counted && turn != TURN_TRY_LIFTED;
    notes->declined += counted && has_lost;
    if (has_lost && !*notes->why_declined)
        snprintf(notes->why_declined, sizeof notes->why_declined,
                 "its launches are so brief that it was faster as written");
    if (turn == TURN_WRITTEN)
        return false;
    call->follow_up = 1;
    notes->heat.turn = turn;
    notes->heat.iterations = iterations;
    notes->heat.threads = threads;
    notes->heat.start_s = clock_seconds();
    return turn == TURN_TRY_LIFTED;
}

/* Of the iterations that were timed. */
static double work_of(const struct yoke_call *call, long iterations)
{
    struct yoke_block block = whole_block(call->counts, call->loop->dimensions);
    struct nest nest;
    nest_evaluate(&nest, &call->loop->shape, call->arguments, &block, NULL);
    nest_free(&nest);
    return nest.work / (double)call_iterations(call) * (double)iterations;
}

/* A try as written is part of the lifted loop's life, so the report gives it to the CPU. */
void heat_finish(struct notes *notes, struct yoke_call *call)
{
    double seconds = clock_seconds() - notes->heat.start_s;
    call->follow_up = 0;
    contest_record(&notes->contest, notes->heat.turn, seconds,
                   notes->heat.turn == TURN_WATCH_WRITTEN ? 0
                                                          : work_of(call, notes->heat.iterations));
    notes->is_brief &= seconds < TEAM_BRIEF_S;
    if (notes->heat.turn == TURN_TRY_WRITTEN) {
        notes->cpu.iterations += notes->heat.iterations;
        notes->cpu.busy_s += seconds / notes->heat.threads;
        notes->seconds += seconds / notes->heat.threads;
    }
}
