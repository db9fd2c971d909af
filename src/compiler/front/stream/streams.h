/* A pass over preprocessed text, before loops are lifted: each `#pragma yoke stream` loop becomes
 * calls of <yoke/stream.h>, and each of its stages a function. */
#ifndef YOKE_FRONT_STREAM_STREAMS_H
#define YOKE_FRONT_STREAM_STREAMS_H

#include "compiler/front/front.h"

bool has_streams(const char *text);

/* `header` is <yoke/stream.h>, preprocessed. Returns the new text, or null after a message: an
 * error if it sets `is_misused`, and otherwise a warning that the streams stay serial. */
const char *rewrite_streams(struct arena *arena, const char *text, const char *header,
                            const struct front_options *options, bool *is_misused);

#endif
