#include "video/reader.h"

#include "base/cores.h"
#include "video/picture.h"

#include <libavutil/pixdesc.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_THREADS = 16, THREADS_PER_CORE = 3 };

/* Frames wait for those that they refer to, so it takes several threads to keep a core busy. */
static int decoder_threads(void)
{
    cpu_set_t allowed;
    cores_allowed(&allowed);
    const char *setting = getenv("OMP_NUM_THREADS");
    long wanted = setting ? strtol(setting, NULL, 10) : 0;
    long cores = MIN(MIN(CPU_COUNT(&allowed), cores_quota()), wanted > 0 ? wanted : MOST_THREADS);
    return cores == 1 ? 1 : (int)MIN(THREADS_PER_CORE * cores, MOST_THREADS);
}

static bool open_decoder(struct reader *reader, struct yoke_status *status)
{
    const AVStream *stream = reader->container.stream;
    const char *name = avcodec_get_name(stream->codecpar->codec_id);
    const AVCodec *codec = avcodec_find_decoder(stream->codecpar->codec_id);
    if (!codec)
        return status_fail(status, "this FFmpeg has no decoder for its codec (%s)", name);
    reader->decoder = avcodec_alloc_context3(codec);
    reader->packet = av_packet_alloc();
    reader->frame.image = av_frame_alloc();
    if (!reader->decoder || !reader->packet || !reader->frame.image ||
        avcodec_parameters_to_context(reader->decoder, stream->codecpar) < 0)
        return status_fail(status, "out of memory");
    reader->decoder->pkt_timebase = stream->time_base;
    reader->decoder->thread_count = reader->threads;
    reader->decoder->max_pixels = MOST_PIXELS;
    int error = avcodec_open2(reader->decoder, codec, NULL);
    return error >= 0 ||
           status_fail(status, "its %s cannot be decoded (%s)", name, av_err2str(error));
}

static void note_frame(struct reader *reader)
{
    struct frame *frame = &reader->frame;
    int64_t timestamp = frame->image->best_effort_timestamp, before = frame->place.stamp;
    if (reader->can_cut)
        frame->place.stamp = MAX(frame->image->pts, before + 1);
    else
        frame->place.stamp = before == NO_STAMP ? 0 : before + 1;
    if (reader->can_cut && frame->image->key_frame)
        frame->place.key = frame->place.stamp;
    if (reader->can_cut)
        timestamp = frame->place.stamp;
    if (before == NO_STAMP && reader->first_timestamp == AV_NOPTS_VALUE)
        reader->first_timestamp = timestamp;
    frame->time_s = timestamp == AV_NOPTS_VALUE || reader->first_timestamp == AV_NOPTS_VALUE
                        ? NAN
                        : ((double)timestamp - (double)reader->first_timestamp) *
                              av_q2d(reader->container.stream->time_base);
    reader->is_damaged |=
        frame->image->decode_error_flags || (frame->image->flags & AV_FRAME_FLAG_CORRUPT);
}

/* A packet that cannot be decoded is passed over, as a player would. */
enum outcome reader_next(struct reader *reader, struct yoke_status *status)
{
    reader->is_damaged = false;
    for (;;) {
        int error = avcodec_receive_frame(reader->decoder, reader->frame.image);
        if (error >= 0) {
            note_frame(reader);
            return GOT;
        }
        if (error == AVERROR_EOF)
            return ENDED;
        if (error == AVERROR(ENOMEM)) {
            status_fail(status, "out of memory");
            return FAILED;
        }
        reader->is_damaged |= error != AVERROR(EAGAIN);
        enum outcome outcome = container_read(&reader->container, reader->packet, status);
        if (outcome == FAILED)
            return FAILED;
        if (outcome == ENDED)
            avcodec_send_packet(reader->decoder, NULL);
        else if (reader->packet->size)
            reader->is_damaged |= avcodec_send_packet(reader->decoder, reader->packet) < 0;
    }
}

/* The matrix takes (x, y) to (ax + cy, bx + dy), and holds a, b, c and d at 0, 1, 3 and 4. */
static int turn_of(const AVStream *stream)
{
    size_t bytes;
    const int32_t *matrix =
        (const int32_t *)av_stream_get_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX, &bytes);
    if (!matrix || bytes < 9 * sizeof *matrix)
        return 0;
    bool transposes = labs(matrix[1]) > labs(matrix[0]);
    return (transposes ? TURN_TRANSPOSE : 0) |
           (matrix[transposes ? 3 : 0] < 0 ? TURN_MIRROR_X : 0) |
           (matrix[transposes ? 1 : 4] < 0 ? TURN_MIRROR_Y : 0);
}

static double start_of(const struct reader *reader)
{
    const AVFormatContext *format = reader->container.format;
    if (reader->first_timestamp == AV_NOPTS_VALUE)
        return 0;
    double own_s = (double)reader->first_timestamp * av_q2d(reader->container.stream->time_base);
    double first_s = own_s;
    for (unsigned i = 0; i < format->nb_streams; i++) {
        const AVStream *stream = format->streams[i];
        if (stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO)
            first_s = MIN(first_s, stream->start_time == AV_NOPTS_VALUE
                                       ? 0
                                       : (double)stream->start_time * av_q2d(stream->time_base));
    }
    return own_s - first_s;
}

static struct look look_of(const struct reader *reader)
{
    const AVFrame *image = reader->frame.image;
    int turn = turn_of(reader->container.stream);
    return (struct look){.width = turn & TURN_TRANSPOSE ? image->height : image->width,
                         .height = turn & TURN_TRANSPOSE ? image->width : image->height,
                         .depth = av_pix_fmt_desc_get(image->format)->comp[0].depth,
                         .format = image->format,
                         .turn = turn,
                         .is_full = image_is_full(image),
                         .is_interlaced = image->interlaced_frame,
                         .has_cover = reader->container.has_cover,
                         .period_s = container_period_s(&reader->container),
                         .start_s = start_of(reader)};
}

static bool start(struct reader *reader, struct yoke_status *status)
{
    reader->frame.place = (struct place){NO_STAMP, NO_STAMP};
    reader->first_timestamp = AV_NOPTS_VALUE;
    if (!container_open(&reader->container, reader->path, status) || !open_decoder(reader, status))
        return false;
    enum outcome outcome = reader_next(reader, status);
    if (outcome == GOT)
        reader->look = look_of(reader);
    return outcome == ENDED ? status_fail(status, "it has no frame that can be decoded")
                            : outcome == GOT;
}

bool reader_open(struct reader *reader, const char *path, bool can_cut, bool wants_threads,
                 struct yoke_status *status)
{
    *reader = (struct reader){
        .path = path, .can_cut = can_cut, .threads = wants_threads ? decoder_threads() : 1};
    return start(reader, status);
}

void reader_close(struct reader *reader)
{
    av_frame_free(&reader->frame.image);
    av_packet_free(&reader->packet);
    avcodec_free_context(&reader->decoder);
    container_close(&reader->container);
}

/* Some formats seek by the time of decoding, or roughly, and so may land past the packet. */
static bool find_packet(struct reader *reader, int64_t key)
{
    struct container *container = &reader->container;
    struct yoke_status ignored;
    int64_t second = (int64_t)ceil(1 / av_q2d(container->stream->time_base));
    for (int64_t early = 0; early <= 16 * second; early = early ? 4 * early : second) {
        if (av_seek_frame(container->format, container->stream->index,
                          MAX(key - early, reader->first_timestamp), AVSEEK_FLAG_BACKWARD) < 0)
            return false;
        while (container_read(container, reader->packet, &ignored) == GOT) {
            if ((reader->packet->flags & AV_PKT_FLAG_KEY) && reader->packet->pts == key)
                return true;
            if (reader->packet->dts > key)
                break;
        }
    }
    return false;
}

/* The decoder keeps what the clip's first packet told it. Only a whole intra frame is trusted: a
 * stream that refreshes gradually marks others as key frames too. */
static bool jump(struct reader *reader, int64_t key)
{
    struct yoke_status ignored;
    if (!find_packet(reader, key))
        return false;
    avcodec_flush_buffers(reader->decoder);
    if (avcodec_send_packet(reader->decoder, reader->packet) < 0)
        return false;
    do {
        reader->frame.place.stamp = NO_STAMP;
        if (reader_next(reader, &ignored) != GOT)
            return false;
    } while (reader->frame.place.stamp < key);
    return reader->frame.place.stamp == key && reader->frame.image->pict_type == AV_PICTURE_TYPE_I;
}

enum outcome reader_reach(struct reader *reader, struct place place, struct yoke_status *status)
{
    enum { NEAR_FRAMES = 4 };
    double ahead_s = ((double)place.key - (double)reader->frame.place.stamp) *
                     av_q2d(reader->container.stream->time_base);
    if (reader->can_cut && ahead_s > NEAR_FRAMES * reader->look.period_s &&
        !jump(reader, place.key)) {
        reader_close(reader);
        if (!start(reader, status))
            return FAILED;
    }
    enum outcome outcome = GOT;
    while (outcome == GOT && reader->frame.place.stamp < place.stamp)
        outcome = reader_next(reader, status);
    return outcome;
}
