#include "video/scoring.h"

#include "video/pair.h"

#include <math.h>

struct pass {
    struct arena *arena;
    struct pair pair;
    const struct piece *piece;
    struct findings findings;
    bool has_frame[SIDES]; /* the reader holds one that has not been taken */
    struct frame partner;  /* the reference's latest that has */
    struct converter own;  /* for the distorted picture in its own layout */
};

static bool is_waiting(const struct pass *pass, enum side side)
{
    return pass->has_frame[side] && !job_has_failed(pass->pair.job) &&
           pass->pair.readers[side].frame.place.stamp <= pass->piece->until[side];
}

static bool sight(struct pass *pass, enum side side, const struct frame *frame)
{
    struct pair *pair = &pass->pair;
    struct sighting sighting = {.place = frame->place, .time_s = frame->time_s};
    if (!pair_convert(pair, side, frame->image))
        return false;
    make_thumbnail(&pair->meter, &pair->pictures[side], &sighting.thumbnail);
    PUSH(pass->arena, pass->findings.sightings[side], sighting);
    return true;
}

static void advance(struct pass *pass, enum side side)
{
    struct reader *reader = &pass->pair.readers[side];
    pass->has_frame[side] =
        reader->frame.place.stamp < pass->piece->until[side] && pair_next(&pass->pair, side);
}

static void take_reference(struct pass *pass)
{
    struct reader *reader = &pass->pair.readers[REFERENCE];
    struct frame taken = reader->frame;
    reader->frame.image = pass->partner.image;
    pass->partner = taken;
    pass->pair.job->damaged[REFERENCE] += reader->is_damaged;
    if (sight(pass, REFERENCE, &taken))
        advance(pass, REFERENCE);
}

static double time_of(const struct pass *pass, enum side side, const struct frame *frame)
{
    return isnan(frame->time_s) ? (double)frame->place.stamp * pass->pair.job->looks[side].period_s
                                : frame->time_s;
}

static void compare(struct pass *pass, const struct frame *frame, struct score *score)
{
    struct pair *pair = &pass->pair;
    while (
        is_waiting(pass, REFERENCE) &&
        (pass->partner.place.stamp == NO_STAMP ||
         is_nearer_later(time_of(pass, DISTORTED, frame), time_of(pass, REFERENCE, &pass->partner),
                         time_of(pass, REFERENCE, &pair->readers[REFERENCE].frame))))
        take_reference(pass);
    if (job_has_failed(pair->job) || !sight(pass, DISTORTED, frame) ||
        pass->partner.place.stamp == NO_STAMP)
        return;
    score->places[REFERENCE] = pass->partner.place;
    measure_pair(&pair->meter, pair->job->metrics, &pair->pictures[REFERENCE],
                 &pair->pictures[DISTORTED], score->values);
}

static void inspect(struct pass *pass, const struct frame *frame, double values[MEASURES])
{
    struct job *job = pass->pair.job;
    if (!(job->metrics & LONE_METRICS))
        return;
    struct layout layout = layout_alone(&job->looks[DISTORTED]);
    struct picture picture;
    struct yoke_status cause;
    if (convert(&pass->own, frame->image, &job->looks[DISTORTED], &layout, &picture, &cause))
        measure_alone(&pass->pair.meter, job->metrics, &picture, values);
    else
        job_fail(job, DISTORTED, &cause);
}

/* The distorted frame just before the piece is seen too, since motion is measured from it. */
static void enter(struct pass *pass, enum side side)
{
    const struct frame *frame = &pass->pair.readers[side].frame;
    int64_t key = pass->piece->keys[side];
    bool has_frame = pair_reach(&pass->pair, side, (struct place){key, key});
    for (; has_frame && frame->place.stamp <= pass->piece->after[side];
         has_frame = pair_next(&pass->pair, side))
        if (side == DISTORTED)
            inspect(pass, frame, (double[MEASURES]){0});
    pass->has_frame[side] = has_frame;
}

static void score_frames(struct pass *pass)
{
    struct job *job = pass->pair.job;
    const struct reader *reader = &pass->pair.readers[DISTORTED];
    for (enum side side = first_side(job); side < SIDES; side++)
        enter(pass, side);
    for (; is_waiting(pass, DISTORTED); advance(pass, DISTORTED)) {
        struct score score = {.places = {{NO_STAMP, NO_STAMP}, reader->frame.place},
                              .time_s = reader->frame.time_s};
        job->damaged[DISTORTED] += reader->is_damaged;
        if (job->has_reference)
            compare(pass, &reader->frame, &score);
        inspect(pass, &reader->frame, score.values);
        PUSH(pass->arena, pass->findings.scores, score);
    }
    while (is_waiting(pass, REFERENCE))
        take_reference(pass);
}

struct findings score_piece(struct arena *arena, struct job *job, const char *const paths[SIDES],
                            const struct piece *piece)
{
    struct pass pass = {
        .arena = arena, .piece = piece, .partner = {av_frame_alloc(), {NO_STAMP, NO_STAMP}, 0}};
    if (!pass.partner.image)
        status_fail(&job->error, "out of memory");
    else if (pair_open(&pass.pair, job, paths, piece->wants_threads))
        score_frames(&pass);
    av_frame_free(&pass.partner.image);
    converter_free(&pass.own);
    pair_close(&pass.pair);
    return pass.findings;
}

void rescore(struct job *job, const char *const paths[SIDES], bool wants_threads,
             struct score *scores, long count)
{
    struct pair pair;
    bool works = pair_open(&pair, job, paths, wants_threads);
    for (struct score *score = scores; works && score < scores + count; score++)
        if (score->is_stale && (works = pair_revisit(&pair, score->places)))
            measure_pair(&pair.meter, job->metrics, &pair.pictures[REFERENCE],
                         &pair.pictures[DISTORTED], score->values);
    pair_close(&pair);
}
