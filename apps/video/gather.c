#include "video/gather.h"

#include "video/align.h"

void gathering_start(struct gathering *gathering)
{
    *gathering = (struct gathering){.sightings = {{.record_bytes = sizeof(struct sighting)},
                                                  {.record_bytes = sizeof(struct sighting)}},
                                    .scores = {.record_bytes = sizeof(struct score)},
                                    .partners = {.record_bytes = sizeof(long)},
                                    .batches = {.record_bytes = sizeof(struct score_range)}};
}

#define SPOOLS_OF(gathering)                                                                       \
    {&(gathering)->sightings[REFERENCE], &(gathering)->sightings[DISTORTED], &(gathering)->scores, \
     &(gathering)->partners, &(gathering)->batches}

void gathering_clear(struct gathering *gathering)
{
    struct spool *spools[] = SPOOLS_OF(gathering);
    for (int i = 0; i < COUNT(spools); i++)
        spool_clear(spools[i]);
}

static bool is_sound(struct gathering *gathering)
{
    struct spool *spools[] = SPOOLS_OF(gathering);
    for (int i = 0; i < COUNT(spools); i++)
        if (spools[i]->error && !job_has_failed(&gathering->job))
            status_fail(&gathering->job.error, "cannot use a temporary file: %s",
                        strerror(spools[i]->error));
    return !job_has_failed(&gathering->job);
}

void gather_job(struct gathering *gathering, const struct job *job)
{
    if (!gathering->batches.count) {
        gathering->job = *job;
        return;
    }
    if (!job_has_failed(&gathering->job))
        gathering->job.error = job->error;
    for (enum side side = REFERENCE; side < SIDES; side++)
        gathering->job.damaged[side] += job->damaged[side];
}

/* Where a timestamp is absent or goes back, the header's frame rate stands in. */
static double rising(double time_s, long number, double *latest_s, const struct look *look)
{
    return *latest_s = !number ? 0 : time_s > *latest_s ? time_s : *latest_s + look->period_s;
}

void gather_sightings(struct gathering *gathering, enum side side, const struct sighting *sightings,
                      long count)
{
    struct spool *spool = &gathering->sightings[side];
    double latest_s = gathering->latest_s[side];
    for (long i = 0; i < count; i++) {
        struct sighting sighting = sightings[i];
        sighting.time_s =
            rising(sighting.time_s, spool->count, &latest_s, &gathering->job.looks[side]);
        spool_append(spool, &sighting);
    }
    if (side == REFERENCE) /* the other side's moves on with its scores */
        gathering->latest_s[side] = latest_s;
}

void gather_scores(struct gathering *gathering, const struct piece *piece,
                   const struct score *scores, long count)
{
    spool_append(&gathering->batches, &(struct score_range){gathering->scores.count, count,
                                                            piece->cost_s, piece->wants_threads});
    for (long i = 0; i < count; i++) {
        struct score score = scores[i];
        score.numbers[DISTORTED] = gathering->scores.count;
        score.time_s = rising(score.time_s, gathering->scores.count,
                              &gathering->latest_s[DISTORTED], &gathering->job.looks[DISTORTED]);
        spool_append(&gathering->scores, &score);
    }
}

void gathering_pair(struct gathering *gathering)
{
    struct job *job = &gathering->job;
    job->counts[REFERENCE] = gathering->sightings[REFERENCE].count;
    job->counts[DISTORTED] = gathering->scores.count;
    if (is_sound(gathering) && job->counts[REFERENCE] && job->counts[DISTORTED])
        job->is_unrelated = !align(gathering->sightings, &gathering->partners);
}

bool gathering_recall(struct gathering *gathering, const struct score_range *batch,
                      struct score *scores)
{
    bool has_stale = false;
    for (long i = 0; i < batch->count; i++) {
        struct score *score =
            memcpy(&scores[i], spool_at(&gathering->scores, batch->first + i), sizeof *score);
        long partner = gathering->partners.count
                           ? *(const long *)spool_at(&gathering->partners, batch->first + i)
                           : NO_PARTNER;
        struct place place = {NO_STAMP, NO_STAMP};
        if (partner != NO_PARTNER)
            place = ((const struct sighting *)spool_at(&gathering->sightings[REFERENCE], partner))
                        ->place;
        score->is_stale = partner != NO_PARTNER && place.stamp != score->places[REFERENCE].stamp;
        score->places[REFERENCE] = place;
        score->numbers[REFERENCE] = partner;
        has_stale |= score->is_stale;
    }
    return is_sound(gathering) && has_stale;
}
