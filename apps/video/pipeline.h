/* The stream that scores a list of clips. */
#ifndef YOKE_APPS_VIDEO_PIPELINE_H
#define YOKE_APPS_VIDEO_PIPELINE_H

#include "video/sink.h"

struct errand {
    input_list inputs;
    unsigned pair_metrics, lone_metrics; /* for inputs with a reference, and without */
    double piece_s;
    struct sink *sinks; /* started, but not ended */
    int sink_count;
};

/* Returns how many inputs got an error, or -1 if the stream itself failed. */
int run_pipeline(const struct errand *errand, struct yoke_status *status);

#endif
