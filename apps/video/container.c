#include "video/container.h"

#include "video/shelf.h"

#include <errno.h>
#include <fcntl.h>
#include <libavutil/avstring.h>
#include <libavutil/imgutils.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

static const char FRAME_MARK[] = "FRAME\n";
enum { MARK_BYTES = sizeof FRAME_MARK - 1, LEAST_MAPPED = 256 << 10 };

/* Some demuxers tell of a file that ends too soon only in their log. */
static _Thread_local struct container *listener;

static void listen_to(void *source, int level, const char *format, va_list arguments)
{
    if (!listener || source != listener->format || level > AV_LOG_ERROR || *listener->complaint)
        return;
    vsnprintf(listener->complaint, sizeof listener->complaint, format, arguments);
    listener->complaint[strcspn(listener->complaint, "\n")] = '\0';
}

/* Frames come and go by the megabyte, and memory that went back to the system faults in again. */
static void prepare_process(void)
{
    av_log_set_callback(listen_to);
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);
}

static const char *cause_of(const struct container *container, int error, char text[static 64])
{
    return *container->complaint ? container->complaint : av_make_error_string(text, 64, error);
}

static bool is_named(const struct container *container, const char *format)
{
    return av_match_name(format, container->format->iformat->name);
}

static bool is_still(const AVStream *stream)
{
    enum AVCodecID codec = stream->codecpar->codec_id;
    return codec == AV_CODEC_ID_MJPEG || codec == AV_CODEC_ID_PNG || codec == AV_CODEC_ID_BMP;
}

/* Cover art may be marked as such, or be a track of its own. FFmpeg takes any text for ANSI art. */
static void choose_stream(struct container *container)
{
    container->stream = NULL;
    container->has_cover = false;
    for (unsigned i = 0; i < container->format->nb_streams; i++) {
        AVStream *stream = container->format->streams[i], *best = container->stream;
        if (stream->codecpar->codec_type != AVMEDIA_TYPE_VIDEO ||
            stream->codecpar->codec_id == AV_CODEC_ID_ANSI)
            continue;
        bool is_attached = stream->disposition & AV_DISPOSITION_ATTACHED_PIC;
        container->has_cover |= is_attached || (best && is_still(best) != is_still(stream));
        if (!is_attached && (!best || (is_still(best) && !is_still(stream))))
            container->stream = stream;
    }
}

static int64_t regular_frame_bytes(const struct container *container)
{
    const AVCodecParameters *codec = container->stream->codecpar;
    return av_image_get_buffer_size(codec->format, codec->width, codec->height, 1) + MARK_BYTES;
}

static bool is_whole(const struct container *container)
{
    int count = avformat_index_get_entries_count(container->stream);
    if (!count || !is_named(container, "mov"))
        return true;
    const AVIndexEntry *last = avformat_index_get_entry(container->stream, count - 1);
    return last->pos + last->size <= avio_size(container->file);
}

/* The file is opened here, so that its name is never read as an address or a pattern. */
static bool open_format(struct container *container, const char *path, struct yoke_status *status)
{
    char text[64], *address = av_asprintf("file:%s", path);
    int error = address ? avio_open(&container->file, address, AVIO_FLAG_READ) : AVERROR(ENOMEM);
    if (error >= 0 && !(container->format = avformat_alloc_context()))
        error = AVERROR(ENOMEM);
    if (error < 0) {
        av_free(address);
        return status_fail(status, "%s", cause_of(container, error, text));
    }
    AVDictionary *options = NULL;
    av_dict_set(&options, "protocol_whitelist", "file", 0);
    av_dict_set(&options, "pattern_type", "none", 0);
    container->format->pb = container->file;
    error = avformat_open_input(&container->format, address, NULL, &options);
    av_dict_free(&options);
    av_free(address);
    return error >= 0 || status_fail(status, "it is truncated, or not a local video (%s)",
                                     cause_of(container, error, text));
}

static bool find_video(struct container *container, struct yoke_status *status)
{
    choose_stream(container);
    /* These two headers tell all, and the search would decode frames. */
    if (!container->stream || !container->stream->codecpar->width ||
        !(is_named(container, "mov") || is_named(container, "yuv4mpegpipe"))) {
        avformat_find_stream_info(container->format, NULL);
        choose_stream(container);
    }
    if (!container->stream)
        return status_fail(status, "it has no video%s",
                           container->has_cover ? ", only cover art" : "");
    const AVCodecParameters *codec = container->stream->codecpar;
    if (MAX(codec->width, codec->height) > LONGEST_SIDE ||
        codec->width * codec->height > MOST_PIXELS)
        return status_fail(status, "at %dx%d, it is past the limit of %d a side or %d pixels",
                           codec->width, codec->height, LONGEST_SIDE, MOST_PIXELS);
    return is_whole(container) ||
           status_fail(status, "it is truncated: its index goes past its end");
}

static long index_entries(const struct container *container)
{
    long entries = 0;
    for (unsigned i = 0; i < container->format->nb_streams; i++)
        entries += avformat_index_get_entries_count(container->format->streams[i]);
    return entries;
}

/* FFmpeg reads an MP4's whole index when it opens the file, which would make the time for all the
 * pieces grow with the square of the length. With that index in hand, going back to the start is
 * exact. A file of fragments has no count of its frames. */
static bool is_worth_keeping(const struct container *container)
{
    enum { LEAST_ENTRIES = 1000 };
    return container->stream && is_named(container, "mov") && !container->has_cover &&
           container->stream->nb_frames > 0 &&
           container->stream->nb_frames >= avformat_index_get_entries_count(container->stream) &&
           index_entries(container) >= LEAST_ENTRIES;
}

static bool reopen(struct container *container)
{
    if (!(container->format = shelf_take(&container->about)))
        return false;
    container->file = container->format->pb;
    choose_stream(container);
    if (container->stream && av_seek_frame(container->format, container->stream->index,
                                           INT64_MIN / 4, AVSEEK_FLAG_BACKWARD) >= 0)
        return true;
    container_close(container);
    return false;
}

bool container_open(struct container *container, const char *path, struct yoke_status *status)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_process);
    *container = (struct container){.path = path};
    const struct stat *about = &container->about;
    if (stat(path, &container->about) != 0)
        return status_fail(status, "%s", strerror(errno));
    if (!S_ISREG(about->st_mode) || !about->st_size)
        return status_fail(status, "it is %s",
                           S_ISREG(about->st_mode) ? "empty" : "not a regular file");
    if (reopen(container))
        return container->is_kept = true;
    listener = container;
    bool is_open = open_format(container, path, status);
    *container->complaint = '\0';
    is_open = is_open && find_video(container, status);
    listener = NULL;
    container->header_bytes = is_open ? avio_tell(container->file) : 0;
    container->is_kept = is_open && is_worth_keeping(container);
    return is_open;
}

void container_close(struct container *container)
{
    if (container->is_kept && !container->file->error) {
        shelf_put(container->format, &container->about);
    } else {
        avformat_close_input(&container->format);
        avio_closep(&container->file);
    }
    container->format = NULL;
    container->file = NULL;
    container->is_kept = false;
}

static void unmap(void *bytes, uint8_t *start)
{
    munmap(start, (size_t)bytes);
}

/* Copying a large raw frame would take longer than measuring it. Returns false, having read
 * nothing, for a frame that is in any way unusual, or has no room for FFmpeg's padding after it. */
static bool map_frame(struct container *container, AVPacket *packet, int64_t position)
{
    int64_t bytes = regular_frame_bytes(container), lead = position % getpagesize();
    size_t span = (size_t)(lead + bytes + AV_INPUT_BUFFER_PADDING_SIZE);
    if (bytes < LEAST_MAPPED || position - lead + (int64_t)span > avio_size(container->file))
        return false;
    int file = open(container->path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    uint8_t *start = mmap(NULL, span, PROT_READ, MAP_SHARED, file, position - lead);
    close(file);
    if (start == MAP_FAILED)
        return false;
    av_packet_unref(packet);
    packet->buf =
        av_buffer_create(start, span, unmap, pointer_at((int64_t)span), AV_BUFFER_FLAG_READONLY);
    if (!packet->buf)
        munmap(start, span);
    if (!packet->buf || memcmp(start + lead, FRAME_MARK, MARK_BYTES) != 0)
        return false;
    packet->data = start + lead + MARK_BYTES;
    packet->size = (int)(bytes - MARK_BYTES);
    packet->pts = packet->dts = (position - container->header_bytes) / bytes;
    packet->flags = AV_PKT_FLAG_KEY;
    return avio_seek(container->file, position + bytes, SEEK_SET) >= 0;
}

enum outcome container_read(struct container *container, AVPacket *packet,
                            struct yoke_status *status)
{
    int error;
    bool was_regular = container_is_regular(container);
    int64_t position = avio_tell(container->file);
    if (was_regular && map_frame(container, packet, position))
        return GOT;
    listener = container;
    do {
        av_packet_unref(packet);
        if (!avio_feof(container->file))
            *container->complaint = '\0';
        if ((error = av_read_frame(container->format, packet)) >= 0)
            container->is_torn = packet->flags & AV_PKT_FLAG_CORRUPT;
    } while (error >= 0 && packet->stream_index != container->stream->index);
    listener = NULL;
    if (error >= 0)
        return GOT;
    char text[64];
    if (error != AVERROR_EOF || *container->complaint)
        status_fail(status, "it is truncated or damaged (%s)", cause_of(container, error, text));
    else if (container->is_torn || (was_regular && position < avio_size(container->file)))
        status_fail(status, "it is truncated: its last frame is incomplete");
    else
        return ENDED;
    return FAILED;
}

double container_period_s(const struct container *container)
{
    AVRational rate = container->stream->avg_frame_rate;
    if (rate.num <= 0 || rate.den <= 0)
        rate = container->stream->r_frame_rate;
    return rate.num > 0 && rate.den > 0 ? 1 / av_q2d(rate) : 0.04;
}

double container_frames(const struct container *container)
{
    enum { USUAL_PIXELS_PER_BYTE = 80 };
    const AVStream *stream = container->stream;
    int64_t bytes = avio_size(container->file), ticks = container->format->duration;
    if (container_is_regular(container))
        return (double)bytes / (double)regular_frame_bytes(container);
    double frames = stream->nb_frames > 0 ? (double)stream->nb_frames
                    : ticks > 0 ? (double)ticks / AV_TIME_BASE / container_period_s(container)
                                : (double)bytes * USUAL_PIXELS_PER_BYTE /
                                      MAX(stream->codecpar->width * stream->codecpar->height, 1);
    return MAX(frames, 1);
}

long container_opening_entries(const struct container *container)
{
    return container->is_kept ? 0 : index_entries(container);
}

bool container_is_regular(const struct container *container)
{
    return is_named(container, "yuv4mpegpipe");
}
