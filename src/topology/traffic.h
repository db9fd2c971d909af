/* What each rank of a program sends to each other. */
#ifndef YOKE_TOPOLOGY_TRAFFIC_H
#define YOKE_TOPOLOGY_TRAFFIC_H

#include "base/arena.h"
#include "base/common.h"

enum { TRAFFIC_FORMAT = 1, MOST_RANKS = 1 << 20 };

/* Which of its visible devices a rank opens: its local or its world rank modulo their count, or
 * the first. */
enum pick { PICK_RANK, PICK_WORLD, PICK_ZERO, PICK_COUNT };
static const char *const PICK_NAMES[PICK_COUNT] = {"rank", "world", "zero"};

/* A pair of world ranks may have several. */
struct flow {
    int from, to;
    bool in_gpu_memory;
    double bytes, messages;
};

struct traffic {
    int ranks;
    int *nodes; /* each rank's, numbered from 0; null if unknown */
    enum pick pick;
    bool lacks_messages; /* then `messages` repeats `bytes` */
    LIST(struct flow) flows;
};

#endif
