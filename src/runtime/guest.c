#include "runtime/guest.h"

#include "base/clock.h"
#include "runtime/gpus.h"
#include "runtime/ranks.h"
#include "runtime/runtime.h"

struct guest guest;

int guest_rank_count(void)
{
    return 1 + ranks_count();
}

/* The table of GPUs is made by whoever owns the launches. */
int guest_gpu_count(void)
{
    gpus_inventory();
    for (double start_s = clock_seconds(); !runtime_try_own();)
        pause_since(start_s);
    int count = gpus_count();
    runtime_disown();
    return count;
}
