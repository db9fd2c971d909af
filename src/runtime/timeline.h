/* When each of this rank's devices worked on which loop. Its size is bounded: once it is full,
 * spans that lie close together are joined. */
#ifndef YOKE_RUNTIME_TIMELINE_H
#define YOKE_RUNTIME_TIMELINE_H

#include "runtime/record.h"

#include <yoke/loop.h>

/* Only while the runtime is `tracing`. Any thread may call it. */
void timeline_note(const struct yoke_loop *loop, int device, double start_s, double end_s,
                   long iterations);

/* On another rank: a message has come that rank 0 sent this long after its run began. */
void timeline_set_clock(double sent_s);

/* Adds the spans, with times since rank 0's run began. */
void timeline_record(struct record *record);

/* Joins spans until there are at most `most`, and returns how many. */
int timeline_thin(struct span_record *spans, int count, int most);

#endif
