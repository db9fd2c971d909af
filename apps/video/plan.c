#include "video/plan.h"

#include "video/pair.h"

#include <math.h>

/* Seconds on one core. Only their ratios matter much: the stream learns each rank's speed. */
static const double OPENING_S = 5e-4, FRAME_S = 2e-5, CODED_BYTE_S = 6e-8, INDEX_ENTRY_S = 2e-7;
static const double CODED_PIXEL_S = 1.2e-9, RAW_PIXEL_S = 4e-10;

/* A cut makes both sides open again and decode some frames twice: at most this share of a piece. */
static const double MOST_WASTE = 0.1;

struct key {
    int64_t stamp;
    double time_s;
};

struct survey {
    struct container container;
    double period_s, length_s, pixels;
    double decoding_s; /* for each second of the clip */
    double indexing_s; /* for each piece */
    LIST(struct key) keys;
};

static double pixel_cost_s(const struct job *job)
{
    static const struct {
        unsigned metrics;
        double seconds;
    } COSTS[] = {{PSNR | SSIM, 5e-10},
                 {GSSIM | MSSSIM, 6e-9},
                 {LONE_METRICS, 1.5e-9},
                 {BLOCKINESS | BLUR, 2e-9}};
    double seconds = 0;
    for (int i = 0; i < COUNT(COSTS); i++)
        seconds += job->metrics & COSTS[i].metrics ? COSTS[i].seconds : 0;
    return seconds;
}

static void read_header(struct survey *survey)
{
    const struct container *container = &survey->container;
    const AVCodecParameters *codec = container->stream->codecpar;
    double frames = container_frames(container);
    double bytes = codec->bit_rate > 0 ? (double)codec->bit_rate / 8 * container_period_s(container)
                                       : (double)avio_size(container->file) / frames;
    survey->period_s = container_period_s(container);
    survey->length_s = frames * survey->period_s;
    survey->pixels = (double)codec->width * codec->height;
    double frame_s = codec->codec_id == AV_CODEC_ID_RAWVIDEO
                         ? survey->pixels * RAW_PIXEL_S
                         : survey->pixels * CODED_PIXEL_S + bytes * CODED_BYTE_S;
    survey->decoding_s = (FRAME_S + frame_s) / survey->period_s;
    survey->indexing_s = (double)container_opening_entries(container) * INDEX_ENTRY_S;
}

/* Returns whether timestamps name the frames: each packet has its own, and they do not go back. */
static bool scan(struct arena *arena, struct survey *survey)
{
    struct container *container = &survey->container;
    AVPacket *packet = av_packet_alloc();
    struct yoke_status ignored;
    int64_t latest = NO_STAMP, decoded = NO_STAMP, key = NO_STAMP, first = LAST_STAMP;
    bool is_orderly = packet;
    while (is_orderly && container_read(container, packet, &ignored) == GOT) {
        bool is_key = packet->flags & AV_PKT_FLAG_KEY;
        is_orderly = packet->pts > INT64_MIN / 4 && packet->pts < INT64_MAX / 4 &&
                     packet->pts != latest && (!is_key || packet->pts > key) &&
                     (packet->dts == AV_NOPTS_VALUE || packet->dts >= decoded);
        latest = packet->pts;
        decoded = MAX(decoded, packet->dts);
        if (packet->flags & AV_PKT_FLAG_DISCARD)
            continue;
        first = MIN(first, latest);
        if (is_key)
            PUSH(arena, survey->keys, (struct key){key = latest, 0});
    }
    av_packet_free(&packet);
    for (int i = 0; is_orderly && i < survey->keys.count; i++)
        survey->keys.items[i].time_s =
            (double)(survey->keys.items[i].stamp - first) * av_q2d(container->stream->time_base);
    return is_orderly && survey->keys.count;
}

static bool find_keys(struct arena *arena, struct survey *survey)
{
    if (!container_is_regular(&survey->container))
        return scan(arena, survey);
    for (long i = 0; i < (long)container_frames(&survey->container); i++)
        PUSH(arena, survey->keys, (struct key){i, (double)i * survey->period_s});
    return survey->keys.count;
}

/* The last key frame at or before that time, to within half a frame; or else the first. */
static const struct key *key_before(const struct survey *survey, double time_s)
{
    int low = 0, high = survey->keys.count;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        *(survey->keys.items[middle].time_s <= time_s + survey->period_s / 2 ? &low : &high) =
            middle;
    }
    return &survey->keys.items[low];
}

/* Starts `piece` at a time, and returns the cost of reaching it. */
static double start_at(struct piece *piece, const struct job *job, const struct survey *surveys,
                       double time_s)
{
    double waste_s = 0;
    for (enum side side = first_side(job); side < SIDES; side++) {
        const struct survey *survey = &surveys[side];
        const struct key *key = key_before(survey, time_s);
        double lead_s = time_s - key->time_s, tick_s = av_q2d(survey->container.stream->time_base);
        piece->keys[side] = key->stamp;
        piece->after[side] =
            key->stamp + (int64_t)MIN(MAX(lead_s + survey->period_s / 4, 0) / tick_s, 1e18);
        waste_s +=
            (MAX(lead_s, 0) + 2 * survey->period_s) * survey->decoding_s + survey->indexing_s;
    }
    return waste_s;
}

/* The next time at which either side has a key frame. */
static double next_key_s(const struct job *job, const struct survey *surveys, double time_s)
{
    double next_s = INFINITY;
    for (enum side side = first_side(job); side < SIDES; side++) {
        const struct survey *survey = &surveys[side];
        const struct key *key = key_before(survey, time_s) + 1;
        if (key < survey->keys.items + survey->keys.count)
            next_s = MIN(next_s, key->time_s);
    }
    return next_s;
}

/* `rate` is the cost of one second of the clips. */
static void cut(struct arena *arena, piece_list *pieces, const struct job *job,
                const struct survey *surveys, double rate, double piece_s)
{
    double start_s = 0, time_s = 0,
           end_s = MIN(surveys[first_side(job)].length_s, surveys[DISTORTED].length_s);
    while ((time_s = next_key_s(job, surveys, time_s)) < end_s - piece_s / rate / 2) {
        struct piece *last = &pieces->items[pieces->count - 1], next = *last;
        double cost_s = (time_s - start_s) * rate, waste_s = start_at(&next, job, surveys, time_s);
        if (cost_s < piece_s || (piece_s && waste_s > MOST_WASTE * cost_s) ||
            next.after[DISTORTED] <= last->after[DISTORTED] ||
            next.after[REFERENCE] < last->after[REFERENCE])
            continue;
        memcpy(last->until, next.after, sizeof last->until);
        next.cost_s = MAX(last->cost_s - cost_s, 0) + waste_s + OPENING_S;
        last->cost_s = cost_s;
        PUSH(arena, *pieces, next);
        start_s = time_s;
    }
}

static void plan(struct arena *arena, piece_list *pieces, struct job *job, struct survey *surveys,
                 double piece_s)
{
    double rate = pixel_cost_s(job) * surveys[first_side(job)].pixels / surveys[DISTORTED].period_s;
    double cost_s = OPENING_S + rate * surveys[DISTORTED].length_s;
    for (enum side side = first_side(job); side < SIDES; side++) {
        rate += surveys[side].decoding_s;
        cost_s += surveys[side].decoding_s * surveys[side].length_s;
    }
    pieces->items->cost_s = cost_s;
    bool can_cut = cost_s > 1.5 * piece_s;
    for (enum side side = first_side(job); side < SIDES; side++)
        can_cut = job->can_cut[side] = can_cut && find_keys(arena, &surveys[side]);
    if (can_cut)
        cut(arena, pieces, job, surveys, rate, piece_s);
}

piece_list plan_job(struct arena *arena, struct job *job, const char *const paths[SIDES],
                    double piece_s)
{
    piece_list pieces = {0};
    PUSH(arena, pieces,
         (struct piece){{NO_STAMP, NO_STAMP},
                        {NO_STAMP, NO_STAMP},
                        {LAST_STAMP, LAST_STAMP},
                        OPENING_S,
                        false});
    struct survey surveys[SIDES] = {0};
    for (enum side side = first_side(job); side < SIDES && !job_has_failed(job); side++) {
        struct yoke_status cause;
        if (container_open(&surveys[side].container, paths[side], &cause))
            read_header(&surveys[side]);
        else
            job_fail(job, side, &cause);
    }
    if (!job_has_failed(job))
        plan(arena, &pieces, job, surveys, piece_s);
    for (enum side side = REFERENCE; side < SIDES; side++)
        container_close(&surveys[side].container);
    return pieces;
}
