#include "video/pair.h"

#include <math.h>

bool job_fail(struct job *job, enum side side, const struct yoke_status *cause)
{
    const char *name = !job->has_reference ? "clip"
                       : side == REFERENCE ? "reference"
                                           : "distorted clip";
    return !job_has_failed(job) &&
           status_fail(&job->error, "cannot read the %s: %.400s", name, cause->message);
}

bool pair_next(struct pair *pair, enum side side)
{
    struct yoke_status cause;
    enum outcome outcome = reader_next(&pair->readers[side], &cause);
    return outcome == FAILED ? job_fail(pair->job, side, &cause) : outcome == GOT;
}

bool pair_reach(struct pair *pair, enum side side, struct place place)
{
    struct yoke_status cause;
    enum outcome outcome = reader_reach(&pair->readers[side], place, &cause);
    return outcome == FAILED ? job_fail(pair->job, side, &cause) : outcome == GOT;
}

bool pair_convert(struct pair *pair, enum side side, const AVFrame *image)
{
    struct yoke_status cause;
    return convert(&pair->converters[side], image, &pair->job->looks[side], &pair->job->layout,
                   &pair->pictures[side], &cause) ||
           job_fail(pair->job, side, &cause);
}

bool pair_revisit(struct pair *pair, const struct place places[SIDES])
{
    static const struct yoke_status CHANGED = {"a frame was not there when it was read again"};
    for (enum side side = first_side(pair->job); side < SIDES; side++) {
        const struct frame *frame = &pair->readers[side].frame;
        if (!pair_reach(pair, side, places[side]) || frame->place.stamp != places[side].stamp)
            return job_fail(pair->job, side, &CHANGED);
        if (!pair_convert(pair, side, frame->image))
            return false;
    }
    return true;
}

/* How the first frames differ in a layout. */
static double error_in(struct pair *pair, struct layout layout)
{
    double values[MEASURES];
    pair->job->layout = layout;
    for (enum side side = REFERENCE; side < SIDES; side++)
        if (!pair_convert(pair, side, pair->readers[side].frame.image))
            return INFINITY;
    measure_pair(&pair->meter, PSNR, &pair->pictures[REFERENCE], &pair->pictures[DISTORTED],
                 values);
    return values[V_ERROR_Y];
}

static bool is_wide(const struct look *look)
{
    return look->width > look->height;
}

/* Headers cannot tell padding from scaling, nor a tag that was added or lost from one that was
 * applied. So each reading is tried, the likelier first, and a later one must be clearly better. */
static struct layout choose_layout(struct pair *pair)
{
    const struct look *looks = pair->job->looks;
    int turns = looks[REFERENCE].turn ^ looks[DISTORTED].turn;
    bool doubts_turns =
        (turns & TURN_TRANSPOSE) && is_wide(&looks[REFERENCE]) != is_wide(&looks[DISTORTED]);
    struct layout layouts[4];
    int count = 0, best = 0;
    for (int i = 0; i < (turns ? 2 : 1); i++) {
        bool ignores_turns = i != doubts_turns;
        if (sizes_nearly_agree(looks, ignores_turns))
            layouts[count++] = layout_of_pair(looks, true, ignores_turns);
        layouts[count++] = layout_of_pair(looks, false, ignores_turns);
    }
    double least = count > 1 ? error_in(pair, layouts[0]) : 0;
    for (int i = 1; i < count; i++) {
        double error = error_in(pair, layouts[i]);
        if (error < 0.7 * least) {
            least = error;
            best = i;
        }
    }
    return layouts[best];
}

bool pair_open(struct pair *pair, struct job *job, const char *const paths[SIDES],
               bool wants_threads)
{
    *pair = (struct pair){.job = job};
    for (enum side side = first_side(job); side < SIDES; side++) {
        struct yoke_status cause;
        if (!reader_open(&pair->readers[side], paths[side], job->can_cut[side], wants_threads,
                         &cause))
            return job_fail(job, side, &cause);
        job->looks[side] = pair->readers[side].look;
    }
    job->layout = job->has_reference ? choose_layout(pair) : layout_alone(&job->looks[DISTORTED]);
    return !job_has_failed(job);
}

void pair_close(struct pair *pair)
{
    for (enum side side = REFERENCE; side < SIDES; side++) {
        reader_close(&pair->readers[side]);
        converter_free(&pair->converters[side]);
    }
    meter_free(&pair->meter);
}
