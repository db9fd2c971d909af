#include "runtime/gpus.h"

#include "base/clock.h"
#include "runtime/gpu.h"
#include "runtime/runtime.h"

#include <stdlib.h>
#include <unistd.h>

enum search { UNSTARTED, SEARCHING, FOUND };

static _Atomic enum search search;
static struct inventory inventory;
static struct gpu *gpus[MAX_GPUS];
static int count = -1, own_turn, sharing_ranks = 1;

/* glibc's hook for C++ thread_local objects. exit() runs these before any atexit handler. */
int __cxa_thread_atexit_impl(void (*function)(void *), void *argument,
                             void *library);                     // NOLINT(*-reserved-identifier)
extern void *__dso_handle __attribute__((visibility("hidden"))); // NOLINT(*-reserved-identifier)

void gpus_set_turn(int turn, int ranks)
{
    own_turn = turn;
    sharing_ranks = ranks;
}

static void *look(void *unused)
{
    (void)unused;
    inventory_take(&inventory, &runtime.settings, false);
    atomic_store(&search, FOUND);
    return NULL;
}

void gpus_settle(void)
{
    for (double start_s = clock_seconds(); atomic_load(&search) == SEARCHING;)
        pause_since(start_s);
    for (int i = 0; i < count; i++)
        gpu_settle(gpus[i]);
}

/* Drivers register exit handlers as they load, and so theirs run before ours. Pulling a compiler
 * down while it builds a kernel would crash, so this comes first, and nothing starts afterwards. */
static void before_drivers_exit(void *process)
{
    if ((intptr_t)process != getpid() || !runtime_try_own())
        return;
    gpus_settle();
    for (int i = 0; i < count && gettid() == getpid(); i++)
        gpu_retire(gpus[i]);
    runtime_disown();
}

static bool claim_search(void)
{
    enum search expected = UNSTARTED;
    if (!atomic_compare_exchange_strong(&search, &expected, SEARCHING))
        return false;
    __cxa_thread_atexit_impl(before_drivers_exit, (void *)(intptr_t)getpid(),
                             (void *)&__dso_handle); // NOLINT(performance-no-int-to-ptr)
    return true;
}

void gpus_start_search(void)
{
    if (claim_search() && !start_quiet_thread(look, NULL))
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
