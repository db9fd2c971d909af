/* The HTML report: one file, with the worst clips first. */
#ifndef YOKE_APPS_VIDEO_PAGE_H
#define YOKE_APPS_VIDEO_PAGE_H

#include "video/row.h"

struct entry {
    const struct input *input;
    int number, tier;
    double badness;
};

/* A zeroed one is empty. */
struct page {
    struct arena arena;
    FILE *tallies; /* they wait on disk */
    int failures;
    int error; /* an errno */
    LIST(struct entry) entries;
};

/* The input must last until the page is written. */
void page_add(struct page *page, const struct input *input, const struct tally *tally);

/* Also frees it. */
bool page_write(struct page *page, FILE *file, unsigned metrics, struct yoke_status *status);

/* stills.c: a frame, and its partner if it has one, decoded again and written as figures. */
void write_stills(FILE *file, const struct input *input, struct job job, const struct score *score);

#endif
