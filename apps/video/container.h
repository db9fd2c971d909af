/* A local file's video packets. Messages give the cause, without the file's name. */
#ifndef YOKE_APPS_VIDEO_CONTAINER_H
#define YOKE_APPS_VIDEO_CONTAINER_H

#include "video/model.h"

#include <libavformat/avformat.h>
#include <sys/stat.h>

enum { LONGEST_SIDE = 16384, MOST_PIXELS = 1 << 26 };

struct container {
    AVIOContext *file;
    AVFormatContext *format;
    AVStream *stream;
    int64_t header_bytes;
    const char *path;
    struct stat about;
    bool has_cover;
    bool is_kept;        /* closing leaves it open, for the clip's next piece */
    bool is_torn;        /* the latest packet was incomplete */
    char complaint[120]; /* the demuxer's, during the latest call */
};

/* It and the path must stay where they are until it is closed, which is safe even if this fails. */
bool container_open(struct container *container, const char *path, struct yoke_status *status);
void container_close(struct container *container);

enum outcome { FAILED, ENDED, GOT };

enum outcome container_read(struct container *container, AVPacket *packet,
                            struct yoke_status *status);

/* The time between frames, as the header has it. */
double container_period_s(const struct container *container);

/* How many frames there are, as far as the header tells. */
double container_frames(const struct container *container);

/* How many entries of an index are read each time that it is opened. */
long container_opening_entries(const struct container *container);

/* Whether frame N is a key frame with the timestamp N, so that no scan is needed. */
bool container_is_regular(const struct container *container);

#endif
