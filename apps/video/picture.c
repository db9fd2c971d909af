#include "video/picture.h"

#include <libavutil/imgutils.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
#include <stdio.h>

struct size {
    int width, height;
};

static bool is_rgb(int format)
{
    return av_pix_fmt_desc_get(format)->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL);
}

static bool is_grey(int format)
{
    return !is_rgb(format) && av_pix_fmt_desc_get(format)->nb_components < 3;
}

/* The "j" formats are the others with the full range. */
static int plain_format(int format)
{
    static const int TWINS[][2] = {{AV_PIX_FMT_YUVJ420P, AV_PIX_FMT_YUV420P},
                                   {AV_PIX_FMT_YUVJ422P, AV_PIX_FMT_YUV422P},
                                   {AV_PIX_FMT_YUVJ444P, AV_PIX_FMT_YUV444P},
                                   {AV_PIX_FMT_YUVJ440P, AV_PIX_FMT_YUV440P},
                                   {AV_PIX_FMT_YUVJ411P, AV_PIX_FMT_YUV411P}};
    for (int i = 0; i < COUNT(TWINS); i++)
        if (format == TWINS[i][0])
            return TWINS[i][1];
    return format;
}

bool image_is_full(const AVFrame *image)
{
    return !is_rgb(image->format) &&
           (image->color_range == AVCOL_RANGE_JPEG || plain_format(image->format) != image->format);
}

/* Subsampling that would not survive a quarter turn, or that is rare, becomes 4:4:4. */
static int planar_format(int like, int depth, bool is_transposed)
{
    const AVPixFmtDescriptor *about = av_pix_fmt_desc_get(like);
    const char *kind = is_grey(like)                                 ? "gray"
                       : about->log2_chroma_w != 1                   ? "yuv444p"
                       : about->log2_chroma_h == 1                   ? "yuv420p"
                       : about->log2_chroma_h == 0 && !is_transposed ? "yuv422p"
                                                                     : "yuv444p";
    char name[32];
    snprintf(name, sizeof name, "%s%.0d", kind, depth > 8 ? depth : 0);
    return av_get_pix_fmt(name);
}

static int usable_depth(int depth)
{
    return depth <= 10 ? MAX(depth, 8) : MIN(depth + depth % 2, 16);
}

static struct size size_of(const struct look *look, bool ignores_turn)
{
    return ignores_turn && (look->turn & TURN_TRANSPOSE) ? (struct size){look->height, look->width}
                                                         : (struct size){look->width, look->height};
}

struct layout layout_alone(const struct look *look)
{
    struct size size = size_of(look, true);
    int depth = usable_depth(look->depth);
    return (struct layout){size.width,    size.height,
                           depth,         planar_format(look->format, depth, false),
                           look->is_full, .ignores_turns = true};
}

struct layout layout_of_pair(const struct look looks[SIDES], bool crops, bool ignores_turns)
{
    struct size size = size_of(&looks[REFERENCE], ignores_turns);
    struct size other = size_of(&looks[DISTORTED], ignores_turns);
    if (crops)
        size = (struct size){MIN(size.width, other.width), MIN(size.height, other.height)};
    const struct look *model = &looks[is_rgb(looks[REFERENCE].format) ? DISTORTED : REFERENCE];
    int depth = usable_depth(MAX(looks[REFERENCE].depth, looks[DISTORTED].depth));
    bool is_transposed =
        !ignores_turns && ((looks[REFERENCE].turn | looks[DISTORTED].turn) & TURN_TRANSPOSE);
    return (struct layout){size.width,     size.height,
                           depth,          planar_format(model->format, depth, is_transposed),
                           model->is_full, crops,
                           ignores_turns};
}

static bool is_rounded(int a, int b)
{
    return a == b || (a % 2 && abs(a - b) == 1);
}

bool sizes_nearly_agree(const struct look looks[SIDES], bool ignores_turns)
{
    struct size a = size_of(&looks[REFERENCE], ignores_turns),
                b = size_of(&looks[DISTORTED], ignores_turns);
    return is_rounded(a.width, b.width) && is_rounded(a.height, b.height) &&
           (a.width != b.width || a.height != b.height);
}

static bool make_room(AVFrame **image, int format, struct size size)
{
    if (*image && (*image)->format == format && (*image)->width == size.width &&
        (*image)->height == size.height)
        return true;
    av_frame_free(image);
    if (!(*image = av_frame_alloc()))
        return false;
    (*image)->format = format;
    (*image)->width = size.width;
    (*image)->height = size.height;
    if (av_frame_get_buffer(*image, 0) < 0)
        av_frame_free(image);
    return *image;
}

/* The ranges must be set before the scaler starts, or it may choose to copy. */
struct SwsContext *scaler_new(const int recipe[SCALER_RECIPE])
{
    static const char *const OPTIONS[SCALER_RECIPE] = {"srcw", "srch", "src_format", "src_range",
                                                       "dstw", "dsth", "dst_format", "dst_range"};
    struct SwsContext *scaler = sws_alloc_context();
    if (!scaler)
        return NULL;
    for (int i = 0; i < SCALER_RECIPE; i++)
        av_opt_set_int(scaler, OPTIONS[i], recipe[i], 0);
    av_opt_set_int(scaler, "sws_flags", SWS_BICUBIC, 0);
    if (sws_init_context(scaler, NULL, NULL) >= 0)
        return scaler;
    sws_freeContext(scaler);
    return NULL;
}

static bool make_scaler(struct converter *converter, const AVFrame *image,
                        const struct layout *layout, struct size size)
{
    int recipe[SCALER_RECIPE] = {image->width,         image->height,  plain_format(image->format),
                                 image_is_full(image), size.width,     size.height,
                                 layout->format,       layout->is_full};
    if (!converter->scaler || memcmp(recipe, converter->recipe, sizeof recipe) != 0) {
        sws_freeContext(converter->scaler);
        converter->scaler = scaler_new(memcpy(converter->recipe, recipe, sizeof recipe));
    }
    return converter->scaler;
}

static bool is_aligned(const AVFrame *image, unsigned sample_bytes)
{
    for (int i = 0; i < av_pix_fmt_count_planes(image->format); i++)
        if (((uintptr_t)image->data[i] | (uintptr_t)image->linesize[i]) % sample_bytes ||
            image->linesize[i] < 0)
            return false;
    return true;
}

static const AVFrame *scale(struct converter *converter, const AVFrame *image,
                            const struct layout *layout, struct size size)
{
    bool is_ready = plain_format(image->format) == layout->format && image->width == size.width &&
                    image->height == size.height && image_is_full(image) == layout->is_full;
    if (is_ready && is_aligned(image, layout->depth > 8 ? 2 : 1))
        return image;
    if (!make_room(&converter->scaled, layout->format, size))
        return NULL;
    AVFrame *to = converter->scaled;
    if (is_ready)
        av_image_copy(to->data, to->linesize, (const uint8_t **)image->data, image->linesize,
                      layout->format, size.width, size.height);
    else if (!make_scaler(converter, image, layout, size) ||
             sws_scale(converter->scaler, (const uint8_t *const *)image->data, image->linesize, 0,
                       image->height, to->data, to->linesize) < 0)
        return NULL;
    return to;
}

static struct picture view_of(const AVFrame *image, const struct layout *layout, struct size size)
{
    const AVPixFmtDescriptor *about = av_pix_fmt_desc_get(layout->format);
    struct picture picture = {
        .plane_count = about->nb_components, .depth = layout->depth, .is_full = layout->is_full};
    for (int i = 0; i < picture.plane_count; i++)
        picture.planes[i] =
            (struct plane){image->data[i], image->linesize[i],
                           AV_CEIL_RSHIFT(size.width, i ? about->log2_chroma_w : 0),
                           AV_CEIL_RSHIFT(size.height, i ? about->log2_chroma_h : 0)};
    return picture;
}

/* In bands, so that a quarter turn reads rows that are still in the cache. */
static void turn_plane(const struct plane *from, const struct plane *to, int turn, bool is_deep)
{
    enum { BAND = 64 };
    long sample = is_deep ? 2 : 1;
    long across = turn & TURN_TRANSPOSE ? from->stride : sample;
    long down = turn & TURN_TRANSPOSE ? sample : from->stride;
    const uint8_t *corner = from->samples + (turn & TURN_MIRROR_X ? (to->width - 1) * across : 0) +
                            (turn & TURN_MIRROR_Y ? (to->height - 1) * down : 0);
    across *= turn & TURN_MIRROR_X ? -1 : 1;
    down *= turn & TURN_MIRROR_Y ? -1 : 1;
    for (long left = 0; left < to->width; left += BAND) {
        long right = MIN(left + BAND, to->width);
        for (long y = 0; y < to->height; y++) {
            uint8_t *row = (uint8_t *)to->samples + y * to->stride;
            for (long x = left; x < right; x++) {
                if (is_deep)
                    memcpy(row + 2 * x, corner + y * down + x * across, 2);
                else
                    row[x] = corner[y * down + x * across];
            }
        }
    }
}

bool convert(struct converter *converter, const AVFrame *image, const struct look *look,
             const struct layout *layout, struct picture *picture, struct yoke_status *status)
{
    int turn = layout->ignores_turns ? 0 : look->turn;
    struct size wanted = {layout->width, layout->height};
    struct size upright = layout->crops ? size_of(look, layout->ignores_turns) : wanted;
    struct size stored =
        turn & TURN_TRANSPOSE ? (struct size){upright.height, upright.width} : upright;
    const AVFrame *ready = scale(converter, image, layout, stored);
    if (!ready || (turn && !make_room(&converter->turned, layout->format, upright)))
        return status_fail(status, "its %dx%d %s cannot be converted to %dx%d %s", image->width,
                           image->height, av_get_pix_fmt_name(image->format), stored.width,
                           stored.height, av_get_pix_fmt_name(layout->format));
    if (turn) {
        struct picture from = view_of(ready, layout, stored),
                       to = view_of(converter->turned, layout, upright);
        for (int i = 0; i < from.plane_count; i++)
            turn_plane(&from.planes[i], &to.planes[i], turn, layout->depth > 8);
        ready = converter->turned;
    }
    *picture = view_of(ready, layout, wanted);
    return true;
}

void converter_free(struct converter *converter)
{
    sws_freeContext(converter->scaler);
    av_frame_free(&converter->scaled);
    av_frame_free(&converter->turned);
    *converter = (struct converter){0};
}
