/* Finds what a launch's arguments say of its data, and keeps that for launches like it. */
#include "base/common.h"
#include "runtime/share.h"

static double bytes_for(const struct shared_launch *shared, long length)
{
    struct iterations iterations = shared->launch->iterations;
    iterations.range.end = iterations.range.begin + length;
    struct footprint footprint;
    double bytes = footprint_of(&footprint, &iterations, &shared->survey.spans)
                       ? (double)footprint_bytes(&footprint, MOVE_IN) +
                             (double)footprint_bytes(&footprint, MOVE_OUT)
                       : -1;
    footprint_free(&footprint);
    return bytes;
}

/* GPUs run more of the nest side by side than CPUs do, so there is more to prove. */
static bool prove(struct shared_launch *shared, index_reader *reader)
{
    const struct iterations *iterations = &shared->launch->iterations;
    const struct yoke_loop *loop = iterations->loop;
    struct yoke_block block = whole_block(iterations->counts, loop->dimensions);
    struct nest nest;
    bool ok = nest_evaluate(&nest, &loop->shape, iterations->arguments, &block, reader) &&
              nest_leaves_indexes(&nest) &&
              nest_is_independent(&nest, YOKE_SCOPE_GRID, &(struct clash){0});
    if (ok)
        shared->survey.spans = spans_of(&nest);
    nest_free(&nest);
    shared->sharing->is_unproved = !ok;
    return ok;
}

static struct survey *kept_survey(const struct shared_launch *shared)
{
    return &shared->sharing->surveys[shared->launch->proof % MEMO_COUNT];
}

bool survey_spans(struct shared_launch *shared, index_reader *reader)
{
    const struct launch *launch = shared->launch;
    if (launch->spans)
        shared->survey.spans = *launch->spans;
    else if (launch->proof && kept_survey(shared)->proof == launch->proof)
        shared->survey = *kept_survey(shared);
    else
        return prove(shared, reader);
    return true;
}

/* Fits a line to the bytes that a share of each length would move. */
bool survey_traffic(struct shared_launch *shared)
{
    const struct launch *launch = shared->launch;
    struct survey *survey = &shared->survey;
    if (survey->proof)
        return true;
    long length = range_length(launch->iterations.range), half = (length + 1) / 2;
    double all = bytes_for(shared, length), some = bytes_for(shared, half);
    survey->iteration_bytes = length > half ? MAX(all - some, 0) / (double)(length - half) : 0;
    survey->common_bytes = MAX(all - survey->iteration_bytes * (double)length, 0);
    if (all >= 0 && !(launch->iterations.loop->flags & YOKE_LOOP_INDIRECT)) {
        survey->proof = launch->proof;
        *kept_survey(shared) = *survey;
    }
    return all >= 0;
}
