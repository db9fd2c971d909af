/* An array of records that takes a fixed amount of memory. The rest goes to a temporary file. */
#ifndef YOKE_APPS_VIDEO_SPOOL_H
#define YOKE_APPS_VIDEO_SPOOL_H

#include "base/common.h"

#include <stdio.h>

enum { SPOOL_PAGES = 48 };

/* Start with `{.record_bytes = ...}`. */
struct spool {
    size_t record_bytes;
    long count;
    int error; /* an errno, once the file has failed; records may then read as zeros */
    FILE *file;
    struct {
        char *records;
        long number;
        bool is_changed;
    } pages[SPOOL_PAGES];
};

void spool_append(struct spool *spool, const void *record);

/* Valid until the next call. */
const void *spool_at(struct spool *spool, long index);

/* Leaves it empty, and ready for use. */
void spool_clear(struct spool *spool);

/* A file under $TMPDIR that has no name. Null, with errno set, on failure. */
FILE *nameless_file(void);

#endif
