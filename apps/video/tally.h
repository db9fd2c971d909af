/* Adds up a job's frames, in their order, so that the sums do not depend on how it was cut. */
#ifndef YOKE_APPS_VIDEO_TALLY_H
#define YOKE_APPS_VIDEO_TALLY_H

#include "video/model.h"

/* A number in the results. */
struct column {
    const char *name;
    unsigned metric;
    enum measure measure;
    int decimals; /* for people */
};

enum { COLUMN_COUNT = 10, PLOT_POINTS = 300, MOST_SPANS = 100 };
extern const struct column COLUMNS[COLUMN_COUNT];

/* The column's number, from a frame's values or their means. */
double column_value(const struct column *column, const double values[MEASURES]);

/* The first MOST_SPANS are kept. */
struct spans {
    long count, frames;
    double seconds;
    struct span {
        long first, last;
        double start_s, end_s;
    } kept[MOST_SPANS];
    struct span open; /* a stretch that has not ended, if `is_open` */
    bool is_open;
};

struct tally {
    struct job job;
    long seen, frames; /* distorted frames, and those that were scored */
    long extra, repeated;
    double means[MEASURES]; /* sums, until the end */
    float runs[2];          /* of V_SI and V_TI, and not yet in those sums */
    double period_s;        /* the distorted clip's mean, at the end */
    struct spans missing, frozen, black;
    struct score latest, worst;
    long latest_partner;
    float plots[COLUMN_COUNT][PLOT_POINTS]; /* the worst frame at each point, or NaN */
};

void tally_start(struct tally *tally, const struct job *job);
void tally_add(struct tally *tally, const struct score *score);
void tally_end(struct tally *tally);

/* Whether the frame counts: one with no partner in a job with a reference does not. */
bool is_scored(const struct job *job, const struct score *score);

/* Higher is worse. */
double badness_of(const struct job *job, const double values[MEASURES]);

#endif
