#include "runtime/worker.h"

#include "runtime/gpus.h"
#include "runtime/ranks.h"

int worker_count(void)
{
    return ranks_count() + gpus_count();
}

struct worker *worker_at(int index)
{
    return index < ranks_count() ? ranks_worker(index) : gpus_worker(index - ranks_count());
}
