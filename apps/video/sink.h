/* Writes rows as they come, in one of the formats. */
#ifndef YOKE_APPS_VIDEO_SINK_H
#define YOKE_APPS_VIDEO_SINK_H

#include "video/page.h"

enum format { FORMAT_TABLE, FORMAT_JSON, FORMAT_CSV, FORMAT_PAGE };

struct sink {
    FILE *file;
    enum format format;
    bool takes_frames; /* a row for each frame rather than for each job */
    unsigned metrics;  /* of all jobs together */
    bool has_references;
    struct page page;
};

void sink_start(struct sink *sink);

/* A frame's row has no tally. */
void sink_add(struct sink *sink, const json_t *row, const struct input *input,
              const struct tally *tally);

/* Errors of `file` are left for whoever closes it. */
bool sink_end(struct sink *sink, struct yoke_status *status);

#endif
