/* Predicts a job's cost from its headers, and cuts a long one at key frames. */
#ifndef YOKE_APPS_VIDEO_PLAN_H
#define YOKE_APPS_VIDEO_PLAN_H

#include "base/arena.h"
#include "video/model.h"

typedef LIST(struct piece) piece_list;

/* Gives pieces that each cost about `piece_s` or more, and at least one even if the job fails. */
piece_list plan_job(struct arena *arena, struct job *job, const char *const paths[SIDES],
                    double piece_s);

#endif
