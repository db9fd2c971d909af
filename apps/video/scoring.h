/* Decodes and measures a piece of a job. Any failure goes into the job's error. */
#ifndef YOKE_APPS_VIDEO_SCORING_H
#define YOKE_APPS_VIDEO_SCORING_H

#include "base/arena.h"
#include "video/model.h"

struct findings {
    LIST(struct sighting) sightings[SIDES]; /* only if there is a reference */
    LIST(struct score) scores;              /* one for each distorted frame */
};

/* Measures each distorted frame against the reference's nearest in time, which is only a guess.
 * Sets the job's looks and layout, and the damaged frames in this piece. */
struct findings score_piece(struct arena *arena, struct job *job, const char *const paths[SIDES],
                            const struct piece *piece);

/* Measures the stale ones again. */
void rescore(struct job *job, const char *const paths[SIDES], bool wants_threads,
             struct score *scores, long count);

#endif
