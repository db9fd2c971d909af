#include "runtime/gpus.h"

#include "base/clock.h"
#include "runtime/drivers.h"
#include "runtime/gpu.h"
#include "runtime/runtime.h"

#include <stdlib.h>

enum search { UNSTARTED, SEARCHING, FOUND };

static _Atomic enum search search;
static struct inventory inventory;
static struct gpu *gpus[MAX_GPUS];
static int count = -1, own_turn, sharing_ranks = 1;

void gpus_set_turn(int turn, int ranks)
{
    own_turn = turn;
    sharing_ranks = ranks;
}

static void take_inventory(void *found)
{
    inventory_take(found, &runtime.settings, false);
}

static void *look(void *unused)
{
    (void)unused;
    drivers_use(take_inventory, &inventory, true);
    atomic_store(&search, FOUND);
    return NULL;
}

void gpus_start_search(void)
{
    enum search expected = UNSTARTED;
    if (!atomic_compare_exchange_strong(&search, &expected, SEARCHING))
        return;
    drivers_expect();
    if (!start_quiet_thread(look, NULL))
        look(NULL);
}

const struct inventory *gpus_inventory(void)
{
    gpus_start_search();
    for (double start_s = clock_seconds(); !gpus_search_is_over();)
        pause_since(start_s);
    return &inventory;
}

bool gpus_search_is_over(void)
{
    return atomic_load(&search) == FOUND;
}

int gpus_count(void)
{
    if (!gpus_search_is_over())
        return 0;
    if (count >= 0)
        return count;
    count = 0;
    for (int i = 0, wanted = 0; i < inventory.count; i++) {
        const struct offer *offer = &inventory.offers[i];
        if (offer->passed_over || wanted++ % sharing_ranks != own_turn)
            continue;
        if (*offer->info.unusable)
            say("warning: %s:%d (%s) is not used: %s", offer->backend->name, offer->index,
                offer->info.name, offer->info.unusable);
        else if ((gpus[count] = gpu_new(offer, count + 1)))
            count++;
    }
    gpu_introduce(gpus, count);
    return count;
}

struct worker *gpus_worker(int index)
{
    return &gpus[index]->worker;
}

const struct offer *gpus_offer(int index)
{
    return gpus[index]->offer;
}
