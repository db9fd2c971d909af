/* How far a long job has come, on standard error: one line that a terminal rewrites, or else a new
 * line now and then. A job of under a second shows nothing. */
#ifndef YOKE_APPS_COMMON_PROGRESS_H
#define YOKE_APPS_COMMON_PROGRESS_H

#include <stdbool.h>

struct progress {
    const char *job;
    double start_s, next_s;
    bool on_terminal, shown;
};

struct progress progress_start(const char *job);

/* `done` is from 0 to 1. It is cheap enough to call at every step. */
void progress_show(struct progress *progress, double done);

/* Clears a terminal's line. Call it before any other message. */
void progress_end(struct progress *progress);

#endif
