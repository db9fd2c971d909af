/* Keeps a few files open between the pieces of their clips. Thread-safe. */
#ifndef YOKE_APPS_VIDEO_SHELF_H
#define YOKE_APPS_VIDEO_SHELF_H

#include <libavformat/avformat.h>
#include <sys/stat.h>

/* Takes over the format and its `pb`. The one that has waited longest may be closed to make room.
 */
void shelf_put(AVFormatContext *format, const struct stat *file);

/* One of that file, if it has not changed since; or null. */
AVFormatContext *shelf_take(const struct stat *file);

#endif
