/* Parses the text of a `#pragma yoke stream` or `#pragma yoke stage` line. */
#ifndef YOKE_FRONT_STREAM_PRAGMA_H
#define YOKE_FRONT_STREAM_PRAGMA_H

#include "compiler/front/directive.h"

/* `name`, or `name[first:count]`. */
struct listed {
    const char *name;
    const char *first, *count; /* both null unless it is a section */
};
typedef LIST(struct listed) listed_list;

struct stream_pragma {
    bool is_stage, replicates, is_unordered, needs_gpu;
    listed_list in, out, with;

    /* Expressions in C, or null. */
    const char *cost, *cores, *memory, *window;
    const char *name; /* a word, or null */
};

/* `text` follows "#pragma yoke", and starts with "stream" or "stage". Returns what is wrong with
 * it, or null. */
const char *stream_pragma_parse(struct arena *arena, const char *text,
                                struct stream_pragma *pragma);

#endif
