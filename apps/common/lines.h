/* Reads a text of numbers line by line, as users save it: with any line ends, a BOM, UTF-16,
 * unbreakable spaces or typographic minus signs. It holds one line at a time. */
#ifndef YOKE_APPS_COMMON_LINES_H
#define YOKE_APPS_COMMON_LINES_H

#include "base/status.h"

#include <stdio.h>

enum { LONGEST_LINE = 1 << 16 };

struct lines {
    FILE *file;
    const char *name; /* for messages */
    long number;      /* of the line in `text` */
    bool failed;
    enum { LINES_UTF8, LINES_UTF16_LITTLE, LINES_UTF16_BIG } encoding;
    bool after_return;
    char text[LONGEST_LINE + 1];
};

/* Start with `{.file = ..., .name = ...}`. Returns the next line that is not blank, without the
 * blanks at its end; or null at the end of the file, or after setting `failed` and the status. */
char *lines_next(struct lines *lines, struct yoke_status *status);

/* Sets the status to "cannot read 'NAME': line N: " and the message, and returns false. */
bool lines_fail(const struct lines *lines, struct yoke_status *status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
