/* Runs a launcher with the recorder preloaded, and joins what the ranks leave into one file. */
#ifndef YOKE_TOPOLOGY_RECORDING_H
#define YOKE_TOPOLOGY_RECORDING_H

#include "base/arena.h"

/* Says how it went. Returns the command's status, or 1 if that succeeded but left no whole record.
 */
int record_traffic(struct arena *arena, const char *path, const char *const *words, int count);

#endif
