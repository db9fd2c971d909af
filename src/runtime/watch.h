/* The runtime's own side of <yoke/watch.h>. */
#ifndef YOKE_RUNTIME_WATCH_H
#define YOKE_RUNTIME_WATCH_H

#include "schedule/thrift.h"

#include <yoke/watch.h>

/* Only the thread that runs watched code uses these. The second is set once stdio may
 * reach memory unannounced, and keeps all data at home from then on. */
extern struct thrift watch_thrift;
extern bool watch_is_blind;

/* Sets `yoke_may_watch`, once the settings and then the ranks are known. */
void watch_decide(void);

/* A launch was long enough to share, so watching may pay again. Any thread may call it. */
void watch_wake(void);

/* Resident data has cost the host this long. It may settle. */
void watch_spend(double lost_s, const char *place);

/* touch.c: a launch has run, so the host's next accesses start a new run of them. */
void watch_note_launch(void);

/* twins.c: the watched copy of a function, or null. */
void *twin_of(void *function);

#endif
