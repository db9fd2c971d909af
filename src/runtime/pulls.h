/* The lines of the program that brought resident data home, for the report. */
#ifndef YOKE_RUNTIME_PULLS_H
#define YOKE_RUNTIME_PULLS_H

#include <stdint.h>

struct pull {
    char *place, *cause; /* the first as in <yoke/watch.h> */
    long times, bytes;
};

void pulls_note(const char *place, const char *cause, int64_t bytes);

/* Null past the last. */
const struct pull *pull_at(int index);

#endif
