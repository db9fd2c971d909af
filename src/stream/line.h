/* The letters under way between this rank and one other. Nothing here waits. */
#ifndef YOKE_STREAM_LINE_H
#define YOKE_STREAM_LINE_H

#include "stream/column.h"

#include <yoke/transport.h>

struct line {
    const struct yoke_transport *transport;
    int rank;
    struct mail *coming, *going;
    size_t bytes; /* in both */
};

/* A small letter gets there by itself. A large one may move only while both ends look after it. */
static inline bool line_needs_care(const struct line *line)
{
    enum { SMALL_BYTES = 4096 };
    return line->coming || line->bytes > SMALL_BYTES;
}

void line_send(struct line *line, struct column letter); /* which it takes over */

/* Moves things on. Returns whether the next letter has come whole; the caller frees it. */
bool line_receive(struct line *line, struct column *letter);

#endif
