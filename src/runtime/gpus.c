#include "runtime/gpus.h"

#include "base/clock.h"
#include "base/common.h"
#include "runtime/drivers.h"
#include "runtime/gpu.h"
#include "runtime/runtime.h"
#include "topology/chain.h"
#include "topology/job.h"

#include <stdlib.h>

enum search { UNSTARTED, SEARCHING, FOUND };

static _Atomic enum search search;
static struct inventory inventory;
static struct gpu *gpus[MAX_GPUS];
static int count = -1, own_turn, sharing_ranks = 1, placed_device = -1;

/* Those that the settings want, in an order in which neighbours have the strongest links. */
static const struct offer *wanted[MAX_GPUS];
static int wanted_count;

void gpus_set_turn(int turn, int ranks)
{
    own_turn = turn;
    sharing_ranks = ranks;
}

static void take_inventory(void *found)
{
    const struct offer *offers[MAX_GPUS];
    const struct yoke_device_info *infos[MAX_GPUS];
    int order[MAX_GPUS], first_kind = 0;
    inventory_take(found, &runtime.settings, false);
    for (int i = 0; i < inventory.count; i++) {
        if (inventory.offers[i].passed_over)
            continue;
        wanted[wanted_count] = offers[wanted_count] = &inventory.offers[i];
        infos[wanted_count++] = &inventory.offers[i].info;
        first_kind += inventory.offers[i].backend == offers[0]->backend;
    }
    chain_gpus(infos, first_kind, order);
    for (int i = 0; i < first_kind; i++)
        wanted[i] = offers[order[i]];
}

/* `yoke place` knows the program's traffic, so its choice stands. */
static bool is_own(int position)
{
    if (placed_device >= 0)
        return wanted[position] == &inventory.offers[MIN(placed_device, MAX_GPUS - 1)];
    return position * MIN(sharing_ranks, wanted_count) / wanted_count == own_turn;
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
    placed_device = job_placed_device();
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
    for (int i = 0; i < wanted_count; i++) {
        const struct offer *offer = wanted[i];
        if (!is_own(i))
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
