/* Notices when a stage or a source calls exit, so that the items before it can finish first, as
 * they would have in the serial loop. The item's scene is told, on the thread that is exiting. */
#ifndef YOKE_STREAM_EXITS_H
#define YOKE_STREAM_EXITS_H

#include "stream/item.h"

void exits_expect(void);

/* Sets the item whose code the calling thread runs, or null, and returns the one before. */
struct yoke_item *exits_watch(struct yoke_item *item);

/* For a thread that must leave the exit to another. */
_Noreturn void park(void);

#endif
