/* Finds a function's watched copy by its address, for calls to other files and through pointers. */
#include "base/common.h"
#include "base/status.h"
#include "runtime/watch.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct yoke_twins *listed;
static atomic_bool has_changed;

/* Only the thread that runs watched code uses these. */
static struct yoke_twin *sorted;
static size_t count;

EXPORT void yoke_list_twins(struct yoke_twins *twins)
{
    pthread_mutex_lock(&lock);
    twins->next = listed;
    listed = twins;
    has_changed = true;
    pthread_mutex_unlock(&lock);
}

/* Objects go in the reverse of the order in which they came, so the search is short. */
EXPORT void yoke_unlist_twins(struct yoke_twins *twins)
{
    pthread_mutex_lock(&lock);
    struct yoke_twins **link = &listed;
    while (*link && *link != twins)
        link = &(*link)->next;
    if (*link)
        *link = twins->next;
    has_changed = true;
    pthread_mutex_unlock(&lock);
}

static int by_address(const void *a, const void *b)
{
    uintptr_t left = (uintptr_t)((const struct yoke_twin *)a)->plain,
              right = (uintptr_t)((const struct yoke_twin *)b)->plain;
    return (left > right) - (left < right);
}

static void sort_twins(void)
{
    pthread_mutex_lock(&lock);
    has_changed = false;
    count = 0;
    for (const struct yoke_twins *twins = listed; twins; twins = twins->next)
        count += (size_t)twins->count;
    struct yoke_twin *end = sorted = grow_or_end(sorted, count, sizeof *sorted);
    for (const struct yoke_twins *twins = listed; twins; twins = twins->next)
        end = mempcpy(end, twins->items, (size_t)twins->count * sizeof *end);
    pthread_mutex_unlock(&lock);
    qsort(sorted, count, sizeof *sorted, by_address);
}

void *twin_of(void *function)
{
    if (has_changed)
        sort_twins();
    const struct yoke_twin *twin = count ? bsearch(&(struct yoke_twin){function, NULL}, sorted,
                                                   count, sizeof *sorted, by_address)
                                         : NULL;
    return twin ? twin->watched : NULL;
}
