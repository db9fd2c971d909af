/* Both sides of a job, open and in one layout. Any failure goes into the job's error. */
#ifndef YOKE_APPS_VIDEO_PAIR_H
#define YOKE_APPS_VIDEO_PAIR_H

#include "video/measure.h"
#include "video/picture.h"
#include "video/reader.h"

struct pair {
    struct job *job;
    struct reader readers[SIDES];
    struct converter converters[SIDES];
    struct picture pictures[SIDES];
    struct meter meter;
};

/* Sets the job's looks and layout, from the first frames. Close it even if this fails. */
bool pair_open(struct pair *pair, struct job *job, const char *const paths[SIDES],
               bool wants_threads);
void pair_close(struct pair *pair);

/* As the reader's functions, but true only if there is such a frame. */
bool pair_next(struct pair *pair, enum side side);
bool pair_reach(struct pair *pair, enum side side, struct place place);

/* Makes that side's picture. */
bool pair_convert(struct pair *pair, enum side side, const AVFrame *image);

/* Makes both pictures, of frames that were seen before and are not behind the readers. */
bool pair_revisit(struct pair *pair, const struct place places[SIDES]);

/* Names the side and its cause in the job's error, unless that has one. Returns false. */
bool job_fail(struct job *job, enum side side, const struct yoke_status *cause);

#endif
