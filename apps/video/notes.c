/* Says in words what was done to compare two clips, and what the user should look into. */
#include "video/measure.h"
#include "video/row.h"

#include <libavutil/pixdesc.h>
#include <math.h>

static const char *const SIDE_NAMES[SIDES] = {"the reference", "the distorted clip"};

#define REMARK(list, ...) json_array_append_new(list, json_sprintf(__VA_ARGS__))

static const char *plural(long count)
{
    return count == 1 ? "" : "s";
}

static void note_side(json_t *notes, const struct job *job, enum side side)
{
    const struct look *look = &job->looks[side];
    const struct layout *layout = &job->layout;
    const char *name = job->has_reference ? SIDE_NAMES[side] : "the clip";
    const AVPixFmtDescriptor *own = av_pix_fmt_desc_get(look->format),
                             *used = av_pix_fmt_desc_get(layout->format);
    bool is_swapped = layout->ignores_turns && (look->turn & TURN_TRANSPOSE);
    int width = is_swapped ? look->height : look->width,
        height = is_swapped ? look->width : look->height;
    if (look->has_cover)
        REMARK(notes, "ignored %s's cover art", name);
    if (look->turn && !layout->ignores_turns)
        REMARK(notes, "rotated %s as its tag says", name);
    if (width != layout->width || height != layout->height)
        REMARK(notes, "%s %s from %dx%d to %dx%d%s", layout->crops ? "cropped" : "scaled", name,
               width, height, layout->width, layout->height, layout->crops ? "" : ", bicubic");
    if (look->depth != layout->depth)
        REMARK(notes, "raised %s from %d to %d bits", name, look->depth, layout->depth);
    if (look->is_full != layout->is_full)
        REMARK(notes, "converted %s to %s range", name, layout->is_full ? "full" : "limited");
    if (own->log2_chroma_w != used->log2_chroma_w || own->log2_chroma_h != used->log2_chroma_h ||
        (own->flags & AV_PIX_FMT_FLAG_RGB) || MIN(own->nb_components, 3) != used->nb_components)
        REMARK(notes, "converted %s from %s to %s", name, own->name, used->name);
    if (job->has_reference && look->start_s > look->period_s)
        REMARK(notes, "%s's video starts %.2f s after its audio", name, look->start_s);
}

static void warn_of_missing(json_t *warnings, const struct spans *missing, long total)
{
    enum { SHOWN = 5 };
    char list[256] = "", *to = list;
    for (long i = 0; i < MIN(missing->count, SHOWN); i++) {
        to += sprintf(to, "%s%ld", i ? ", " : "", missing->kept[i].first);
        if (missing->kept[i].last > missing->kept[i].first)
            to += sprintf(to, "-%ld", missing->kept[i].last);
    }
    REMARK(warnings, "missing %ld of the reference's %ld frames: %s%s", missing->frames, total,
           list, missing->count > SHOWN ? " and more" : "");
}

static void remark_on_pair(json_t *notes, json_t *warnings, const struct tally *tally)
{
    const struct job *job = &tally->job;
    const struct look *looks = job->looks;
    int scales = msssim_scales(job->layout.width, job->layout.height);
    if (job->is_unrelated)
        REMARK(warnings, "the clips look unrelated: most frames have no match in the reference");
    if (fabs(looks[DISTORTED].period_s / looks[REFERENCE].period_s - 1) > 0.01)
        REMARK(notes, "the frame rate is %.4g, against the reference's %.4g",
               1 / looks[DISTORTED].period_s, 1 / looks[REFERENCE].period_s);
    if (job->layout.ignores_turns)
        REMARK(warnings,
               "the rotation tags differ, so the clips play differently; compared as stored");
    if (looks[REFERENCE].is_interlaced != looks[DISTORTED].is_interlaced)
        REMARK(warnings, "only %s is interlaced, so the scores include the deinterlacing",
               SIDE_NAMES[looks[REFERENCE].is_interlaced ? REFERENCE : DISTORTED]);
    if (tally->missing.count)
        warn_of_missing(warnings, &tally->missing, job->counts[REFERENCE]);
    if (tally->repeated)
        REMARK(warnings, "%ld repeated frame%s, scored against the frame shown", tally->repeated,
               plural(tally->repeated));
    if (tally->extra)
        REMARK(warnings, "%ld extra frame%s before or after the reference, not scored",
               tally->extra, plural(tally->extra));
    if ((job->metrics & MSSSIM) && scales && scales < MSSSIM_SCALES)
        REMARK(notes, "msssim has room for only %d of its %d scales", scales, MSSSIM_SCALES);
}

static void warn_of_stretches(json_t *warnings, const char *kind, const struct spans *spans)
{
    if (spans->count)
        REMARK(warnings, "%s for %.2f s in %ld stretch%s, from %.2f s", kind, spans->seconds,
               spans->count, spans->count == 1 ? "" : "es", spans->kept->start_s);
}

void row_add_remarks(json_t *row, const struct tally *tally)
{
    const struct job *job = &tally->job;
    json_t *notes = json_array(), *warnings = json_array();
    json_object_set_new(row, "notes", notes);
    json_object_set_new(row, "warnings", warnings);
    if (job_has_failed(job))
        return;
    if (job->has_reference)
        remark_on_pair(notes, warnings, tally);
    for (enum side side = first_side(job); side < SIDES; side++) {
        note_side(notes, job, side);
        if (job->damaged[side])
            REMARK(warnings, "the decoder found damage at %ld frame%s of %s", job->damaged[side],
                   plural(job->damaged[side]), job->has_reference ? SIDE_NAMES[side] : "the clip");
    }
    warn_of_stretches(warnings, "frozen", &tally->frozen);
    warn_of_stretches(warnings, "black", &tally->black);
    for (int i = 0; i < COLUMN_COUNT; i++)
        if ((job->metrics & COLUMNS[i].metric) && isnan(tally->means[COLUMNS[i].measure]))
            REMARK(warnings, "the picture is too small for %s", COLUMNS[i].name);
}
