/* Puts frames into a page, as JPEG at its finest. */
#include "video/page.h"
#include "video/pair.h"

#include <libavutil/base64.h>
#include <libswscale/swscale.h>
#include <stdlib.h>

enum { LONGEST_STILL_SIDE = 1280 };

static bool draw(AVFrame *image, const struct picture *picture, const struct layout *layout)
{
    const uint8_t *planes[4] = {0};
    int strides[4] = {0};
    for (int i = 0; i < picture->plane_count; i++) {
        planes[i] = picture->planes[i].samples;
        strides[i] = (int)picture->planes[i].stride;
    }
    struct SwsContext *scaler = scaler_new(
        (int[SCALER_RECIPE]){layout->width, layout->height, layout->format, layout->is_full,
                             image->width, image->height, AV_PIX_FMT_YUV444P, true});
    bool is_drawn =
        scaler && av_frame_get_buffer(image, 0) >= 0 &&
        sws_scale(scaler, planes, strides, 0, layout->height, image->data, image->linesize) >= 0;
    sws_freeContext(scaler);
    return is_drawn;
}

static bool encode(AVPacket *packet, const struct picture *picture, const struct layout *layout)
{
    const AVCodec *codec = avcodec_find_encoder(AV_CODEC_ID_MJPEG);
    AVCodecContext *encoder = avcodec_alloc_context3(codec);
    AVFrame *image = av_frame_alloc();
    bool is_encoded = codec && encoder && image;
    if (is_encoded) {
        int shrink = (MAX(layout->width, layout->height) - 1) / LONGEST_STILL_SIDE + 1;
        encoder->width = image->width = MAX(layout->width / shrink, 1);
        encoder->height = image->height = MAX(layout->height / shrink, 1);
        encoder->pix_fmt = image->format = AV_PIX_FMT_YUVJ444P;
        encoder->time_base = (AVRational){1, 1};
        encoder->flags |= AV_CODEC_FLAG_QSCALE;
        image->quality = 2 * FF_QP2LAMBDA;
        is_encoded = draw(image, picture, layout) && avcodec_open2(encoder, codec, NULL) >= 0 &&
                     avcodec_send_frame(encoder, image) >= 0 &&
                     avcodec_receive_packet(encoder, packet) >= 0;
    }
    av_frame_free(&image);
    avcodec_free_context(&encoder);
    return is_encoded;
}

static void write_still(FILE *file, const struct pair *pair, enum side side, long number)
{
    AVPacket *packet = av_packet_alloc();
    if (packet && encode(packet, &pair->pictures[side], &pair->job->layout)) {
        int bytes = AV_BASE64_SIZE(packet->size);
        char *text = grow_or_end(NULL, (size_t)bytes, 1);
        fprintf(file,
                "<figure><figcaption>%s, number %ld</figcaption>"
                "<img alt=\"\" src=\"data:image/jpeg;base64,%s\"></figure>\n",
                side == REFERENCE ? "The reference's frame" : "The worst frame", number,
                av_base64_encode(text, bytes, packet->data, packet->size));
        free(text);
    }
    av_packet_free(&packet);
}

void write_stills(FILE *file, const struct input *input, struct job job, const struct score *score)
{
    struct pair pair;
    if (pair_open(&pair, &job, input->paths, true) && pair_revisit(&pair, score->places)) {
        fputs("<div class=\"figures\">\n", file);
        for (enum side side = first_side(&job); side < SIDES; side++)
            write_still(file, &pair, side, score->numbers[side]);
        fputs("</div>\n", file);
    } else {
        fputs("<p>The worst frame could not be read again.</p>\n", file);
    }
    pair_close(&pair);
}
