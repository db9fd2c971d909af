/* Joins a job's pieces, pairs its frames, and hands the pieces back with the pairs that were
 * guessed wrongly marked as stale. */
#ifndef YOKE_APPS_VIDEO_GATHER_H
#define YOKE_APPS_VIDEO_GATHER_H

#include "video/model.h"
#include "video/spool.h"

/* A piece, as the second pass sees it. */
struct score_range {
    long first, count;
    double cost_s;
    bool wants_threads;
};

struct gathering {
    struct job job;
    struct spool sightings[SIDES], scores, partners, batches;
    double latest_s[SIDES];
};

void gathering_start(struct gathering *gathering);
void gathering_clear(struct gathering *gathering);

/* For each piece in turn: its job, its frames on each side, and then its scores. */
void gather_job(struct gathering *gathering, const struct job *job);
void gather_sightings(struct gathering *gathering, enum side side, const struct sighting *sightings,
                      long count);
void gather_scores(struct gathering *gathering, const struct piece *piece,
                   const struct score *scores, long count);

/* After the last piece. */
void gathering_pair(struct gathering *gathering);

/* Fills in a batch's scores, and returns whether any is stale. */
bool gathering_recall(struct gathering *gathering, const struct score_range *batch,
                      struct score *scores);

#endif
