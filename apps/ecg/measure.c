#include "ecg/measure.h"

#include "base/common.h"

#include <stdlib.h>

/* Parts of the record's steepest slope: that which makes a wave, and that at its edges. */
static const double WAVE_SLOPE = 0.4, ONSET_SLOPE = 0.01, END_SLOPE = 0.03;

/* A part of the tallest wave, under which the leads are at rest. */
static const double REST = 0.01;

/* In ms: the longest lull inside a wave, the least time between two, and the longest PR. */
enum { LULL = 12, BLANKING = 200, LONGEST_PR = 600 };

struct wave {
    int onset, end;
};

typedef LIST(struct wave) wave_list;

/* Over all leads at once: their size at a sample or, given `since`, their change from that one. */
static double size_at(const struct leads *leads, int sample, int since)
{
    double sum = 0;
    for (int lead = 0; lead < LEADS; lead++) {
        double value = leads->mv[lead][sample] - (since < 0 ? 0 : leads->mv[lead][since]);
        sum += value * value;
    }
    return sqrt(sum);
}

static double slope_at(const struct leads *leads, int sample)
{
    return size_at(leads, MIN(sample + 1, leads->samples - 1), MAX(sample - 1, 0));
}

/* The last steep sample that is reached from `from`, going one way. */
static int edge_of(const struct leads *leads, int from, int way, double least)
{
    for (int at = from; at >= 0 && at < leads->samples && abs(at - from) <= LULL; at += way)
        from = slope_at(leads, at) > least ? at : from;
    return from;
}

static wave_list find_waves(struct arena *arena, const struct leads *leads)
{
    double steepest = 0;
    for (int sample = 0; sample < leads->samples; sample++)
        steepest = fmax(steepest, slope_at(leads, sample));
    wave_list waves = {0};
    for (int sample = 0; sample < leads->samples; sample++) {
        if (slope_at(leads, sample) <= WAVE_SLOPE * steepest)
            continue;
        struct wave wave = {edge_of(leads, sample, -1, ONSET_SLOPE * steepest),
                            edge_of(leads, sample, 1, END_SLOPE * steepest)};
        PUSH(arena, waves, wave);
        sample = MAX(wave.end, wave.onset + BLANKING);
    }
    return waves;
}

static double axis_of(const struct leads *leads, struct wave qrs)
{
    double across = 0, down = 0;
    for (int sample = qrs.onset; sample <= qrs.end; sample++) {
        across += leads->mv[LEAD_I][sample];
        down += leads->mv[LEAD_AVF][sample] * 2 / sqrt(3); /* aVF is the shorter lead */
    }
    return atan2(down, across) * 180 / M_PI;
}

/* From the onset until the leads last come to rest before `next`. */
static double qt_of(const struct leads *leads, struct wave qrs, int next)
{
    double tallest = 0;
    for (int sample = qrs.onset; sample < next; sample++)
        tallest = fmax(tallest, size_at(leads, sample, -1));
    int end = next - 1;
    while (end > qrs.end && size_at(leads, end, -1) > REST * tallest)
        end--;
    while (end > qrs.end && size_at(leads, end, -1) <= REST * tallest)
        end--;
    return end > qrs.end + BLANKING / 4 ? (double)(end + 1 - qrs.onset) : NAN;
}

struct measures measure(struct arena *arena, const struct record *record, double sinus_rate)
{
    const struct leads *leads = &record->of[OF_VENTRICLES];
    wave_list ps = find_waves(arena, &record->of[OF_ATRIA]), qrs = find_waves(arena, leads);
    struct measures measures = {.rate = qrs.count && sinus_rate > 0 ? sinus_rate : NAN, .qtc = NAN};
    for (int i = 0; i < ps.count; i++)
        PUSH(arena, measures.p_onsets, ps.items[i].onset);
    for (int i = 0, p = 0; i < qrs.count; i++) {
        struct wave wave = qrs.items[i];
        double pr = NAN;
        for (; p < ps.count && ps.items[p].onset < wave.onset; p++)
            pr = wave.onset - ps.items[p].onset;
        int next = i + 1 < qrs.count ? qrs.items[i + 1].onset : leads->samples;
        bool is_whole = wave.end + LULL < leads->samples;
        PUSH(arena, measures.beats,
             {wave.onset, pr <= LONGEST_PR ? pr : NAN,
              is_whole ? (double)(wave.end - wave.onset) : NAN, qt_of(leads, wave, next),
              is_whole ? axis_of(leads, wave) : NAN});
    }
    if (qrs.count > 1)
        measures.rate =
            60000.0 * (qrs.count - 1) / (qrs.items[qrs.count - 1].onset - qrs.items[0].onset);
    if (measures.beats.count)
        measures.qtc = measures.beats.items[0].qt * sqrt(measures.rate / 60);
    return measures;
}
