/* This rank's GPUs. They are looked for in the background, and only once that seems worth it. */
#ifndef YOKE_RUNTIME_GPUS_H
#define YOKE_RUNTIME_GPUS_H

#include "runtime/inventory.h"
#include "runtime/worker.h"

/* Ranks that see the same GPUs each take a stretch of them. Call it before any GPU is asked for. */
void gpus_set_turn(int turn, int ranks);

/* Looks now, and waits. */
const struct inventory *gpus_inventory(void);

void gpus_start_search(void);
bool gpus_search_is_over(void);

/* Those that are this rank's to use, once the search is over. */
int gpus_count(void);
struct worker *gpus_worker(int index);
const struct offer *gpus_offer(int index);

#endif
