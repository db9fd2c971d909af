/* Finds the reference's frame that each distorted frame shows. */
#ifndef YOKE_APPS_VIDEO_ALIGN_H
#define YOKE_APPS_VIDEO_ALIGN_H

#include "video/model.h"
#include "video/spool.h"

enum { NO_PARTNER = -1 };

/* Takes each side's sightings, whose times must rise. Appends a long to `partners` for each
 * distorted frame: its partner's number, or NO_PARTNER if it comes before the reference's first
 * frame or after its last. Partners never go back. Returns false if the clips look unrelated. */
bool align(struct spool sightings[SIDES], struct spool *partners);

#endif
