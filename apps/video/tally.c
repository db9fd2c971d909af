#include "video/tally.h"

#include <math.h>

static const double SHORTEST_STRETCH_S = 0.5, FROZEN_CHANGE = 0.002, BLACK_SHARE = 0.98;

const struct column COLUMNS[COLUMN_COUNT] = {{"psnr_y", PSNR, V_ERROR_Y, 2},
                                             {"psnr_avg", PSNR, V_ERROR_ALL, 2},
                                             {"ssim_y", SSIM, V_SSIM_Y, 4},
                                             {"ssim_all", SSIM, V_SSIM_ALL, 4},
                                             {"gssim", GSSIM, V_GSSIM, 4},
                                             {"msssim", MSSSIM, V_MSSSIM, 4},
                                             {"si", SITI, V_SI, 2},
                                             {"ti", SITI, V_TI, 2},
                                             {"blockiness", BLOCKINESS, V_BLOCKINESS, 3},
                                             {"blur", BLUR, V_BLUR, 3}};

double column_value(const struct column *column, const double values[MEASURES])
{
    double value = values[column->measure];
    return column->metric == PSNR ? -10 * log10(value) : value;
}

bool is_scored(const struct job *job, const struct score *score)
{
    return !job->has_reference || score->places[REFERENCE].stamp != NO_STAMP;
}

double badness_of(const struct job *job, const double values[MEASURES])
{
    double badness = job->has_reference                   ? values[V_ERROR_Y]
                     : job->metrics & (BLOCKINESS | BLUR) ? values[V_BLOCKINESS] + values[V_BLUR]
                                                          : 0;
    return isnan(badness) ? 0 : badness;
}

void tally_start(struct tally *tally, const struct job *job)
{
    *tally = (struct tally){.job = *job, .latest_partner = -1};
    for (int column = 0; column < COLUMN_COUNT; column++)
        for (int point = 0; point < PLOT_POINTS; point++)
            tally->plots[column][point] = NAN;
}

static void add_span(struct spans *spans, struct span span)
{
    if (spans->count < MOST_SPANS)
        spans->kept[spans->count] = span;
    spans->count++;
    spans->frames += span.last - span.first + 1;
    spans->seconds += span.end_s - span.start_s;
}

static void end_stretch(struct spans *spans, long last, double end_s)
{
    spans->open.last = last;
    spans->open.end_s = end_s;
    if (spans->is_open && end_s - spans->open.start_s >= SHORTEST_STRETCH_S - 1e-3)
        add_span(spans, spans->open);
    spans->is_open = false;
}

/* `start` is the frame at which a new stretch would begin. */
static void follow_stretch(struct spans *spans, bool holds, const struct score *score,
                           const struct score *start)
{
    if (!holds)
        end_stretch(spans, score->numbers[DISTORTED] - 1, score->time_s);
    else if (!spans->is_open)
        spans->open = (struct span){.first = start->numbers[DISTORTED], .start_s = start->time_s};
    spans->is_open = holds;
}

static void reach_partner(struct tally *tally, long partner)
{
    if (partner > tally->latest_partner + 1)
        add_span(&tally->missing,
                 (struct span){.first = tally->latest_partner + 1, .last = partner - 1});
    tally->repeated += partner == tally->latest_partner;
    tally->latest_partner = partner;
}

static void plot(struct tally *tally, const struct score *score)
{
    long count = tally->job.counts[DISTORTED];
    long point = score->numbers[DISTORTED] * MIN(count, PLOT_POINTS) / count;
    for (int i = 0; i < COLUMN_COUNT; i++) {
        if (!(COLUMNS[i].metric & tally->job.metrics))
            continue;
        float *worst = &tally->plots[i][point],
              value = (float)column_value(&COLUMNS[i], score->values);
        *worst = COLUMNS[i].metric & PAIR_METRICS ? fminf(*worst, value) : fmaxf(*worst, value);
    }
}

static void end_runs(struct tally *tally)
{
    for (int i = 0; i < COUNT(tally->runs); i++) {
        tally->means[V_SI + i] += tally->runs[i];
        tally->runs[i] = 0;
    }
}

/* ffmpeg adds up SI and TI in floats, and so does this, to give the same digits. Over a long clip
 * such a sum would drift, so it starts again after each run of frames. */
static void add_values(struct tally *tally, const double values[MEASURES])
{
    enum { RUN_FRAMES = 4096 };
    for (int i = 0; i < MEASURES; i++) {
        if (i == V_SI || i == V_TI)
            tally->runs[i - V_SI] += (float)values[i];
        else
            tally->means[i] += values[i];
    }
    if (tally->frames % RUN_FRAMES == 0)
        end_runs(tally);
}

void tally_add(struct tally *tally, const struct score *score)
{
    const struct job *job = &tally->job;
    bool is_black = score->values[V_DARK_SHARE] >= BLACK_SHARE;
    bool is_frozen = tally->seen && !is_black && score->values[V_CHANGE] < FROZEN_CHANGE;
    follow_stretch(&tally->black, (job->metrics & BLACK) && is_black, score, score);
    follow_stretch(&tally->frozen, (job->metrics & FROZEN) && is_frozen, score, &tally->latest);
    tally->latest = *score;
    tally->seen++;
    if (!is_scored(job, score)) {
        tally->extra++;
        return;
    }
    if (job->has_reference)
        reach_partner(tally, score->numbers[REFERENCE]);
    if (!tally->frames++ || badness_of(job, score->values) > badness_of(job, tally->worst.values))
        tally->worst = *score;
    add_values(tally, score->values);
    plot(tally, score);
}

void tally_end(struct tally *tally)
{
    tally->period_s = tally->seen > 1 ? tally->latest.time_s / (double)(tally->seen - 1)
                                      : tally->job.looks[DISTORTED].period_s;
    end_stretch(&tally->black, tally->seen - 1, tally->latest.time_s + tally->period_s);
    end_stretch(&tally->frozen, tally->seen - 1, tally->latest.time_s + tally->period_s);
    if (tally->job.has_reference)
        reach_partner(tally, tally->job.counts[REFERENCE]);
    end_runs(tally);
    for (int i = 0; i < MEASURES; i++) {
        double mean = tally->means[i] / (double)tally->frames;
        tally->means[i] = i == V_SI || i == V_TI ? (float)mean : mean;
    }
    if (!tally->frames && !job_has_failed(&tally->job))
        status_fail(&tally->job.error, "the clips have no frame in common");
}
