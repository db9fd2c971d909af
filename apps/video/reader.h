/* Decodes one side of a job, from any frame on. Messages give the cause, without the file's name.
 */
#ifndef YOKE_APPS_VIDEO_READER_H
#define YOKE_APPS_VIDEO_READER_H

#include "video/container.h"

#include <libavcodec/avcodec.h>

struct frame {
    AVFrame *image;
    struct place place;
    double time_s; /* as in struct sighting */
};

struct reader {
    struct frame frame; /* the latest; its image may be moved away */
    struct look look;   /* of the clip's first frame */
    bool is_damaged;    /* the latest frame, or a packet just before it */

    const char *path;
    bool can_cut;
    int threads;
    struct container container;
    AVCodecContext *decoder;
    AVPacket *packet;
    int64_t first_timestamp;
};

/* Decodes the first frame. The reader must stay where it is until it is closed, which is safe even
 * if this fails. */
bool reader_open(struct reader *reader, const char *path, bool can_cut, bool wants_threads,
                 struct yoke_status *status);
void reader_close(struct reader *reader);

enum outcome reader_next(struct reader *reader, struct yoke_status *status);

/* Goes forward to the first frame whose stamp is at least this place's. */
enum outcome reader_reach(struct reader *reader, struct place place, struct yoke_status *status);

#endif
