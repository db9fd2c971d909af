/* Tells of the streams that have run: their graphs, mappings and bottlenecks. */
#ifndef YOKE_STREAM_REPORT_H
#define YOKE_STREAM_REPORT_H

#include "stream/mapping.h"

#include <stdio.h>

/* Takes over the mapping of a stream that has closed. Runs of the same stream add up. */
void streams_record(struct mapping *mapping, double wall_s);

/* As in struct guest. */
struct json_t *streams_report(void);
bool streams_summarise(FILE *line);

#endif
