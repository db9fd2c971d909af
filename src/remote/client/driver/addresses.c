/* Tells whose an address is. Kernels get the workers' own addresses, which other processes chose.
 * So one is accepted only if no other context has it, and it is then kept from the host. */
#include "remote/client/driver/client.h"

#include <sys/mman.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct ranges pinned;

CUcontext device_memory_at(uint64_t address, uint64_t bytes, struct range *range)
{
    /* Modules' variables cannot be moved, so two contexts may have one address after all. */
    CUcontext context = NULL, other = contexts;
    current(&context);
    pthread_mutex_lock(&lock);
    const struct range *found = context ? ranges_holding(&context->memory, address, bytes) : NULL;
    for (; !found && other; other = other->next) {
        found = ranges_holding(&other->memory, address, bytes);
        context = other;
    }
    if (found && range)
        *range = *found;
    pthread_mutex_unlock(&lock);
    return found ? context : NULL;
}

/* Whether an allocation has any of these bytes, or if `by_variables`, a variable. */
static bool is_taken(uint64_t start, uint64_t bytes, bool by_variables)
{
    for (CUcontext context = contexts; context; context = context->next) {
        const struct ranges *all = &context->memory;
        for (const struct range *range = ranges_meeting(all, start, bytes);
             range && range < all->items + all->count && range->start < start + bytes; range++)
            if (by_variables || !range->owner)
                return true;
    }
    return false;
}

/* The pages of a range that is not listed, but for those that it shares with one that is. Empty
 * for an address that no host has. */
static struct range own_pages(uint64_t address, uint64_t bytes)
{
    uint64_t page = getpagesize(), start = address / page * page,
             end = roundup(address + bytes, page);
    if (end >> 47)
        return (struct range){0};
    if (is_taken(start, page, false))
        start += page;
    if (start < end && is_taken(end - page, page, false))
        end -= page;
    return (struct range){.start = start, .bytes = end - start};
}

static bool keep_from_host(struct range pages)
{
    void *wanted = pointer_at((int64_t)pages.start);
    if (!pages.bytes)
        return true;
    void *got = mmap(wanted, pages.bytes, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
    if (got != MAP_FAILED && got != wanted)
        munmap(got, pages.bytes);
    return got == wanted;
}

static void give_to_host(struct range pages)
{
    if (pages.bytes)
        munmap(pointer_at((int64_t)pages.start), pages.bytes);
}

bool allocation_add(CUcontext context, uint64_t address, uint64_t bytes)
{
    pthread_mutex_lock(&lock);
    struct range pages = own_pages(address, bytes);
    bool ok = !is_taken(address, bytes, true) && keep_from_host(pages);
    if (ok && !(ok = ranges_add(&context->memory, (struct range){address, bytes, 0})))
        give_to_host(pages);
    pthread_mutex_unlock(&lock);
    return ok;
}

static void remove_range(CUcontext context, const struct range *listed)
{
    struct range range = *listed;
    ranges_remove(&context->memory, listed);
    if (!range.owner)
        give_to_host(own_pages(range.start, range.bytes));
}

void allocation_remove(CUcontext context, uint64_t address)
{
    pthread_mutex_lock(&lock);
    const struct range *range = ranges_holding(&context->memory, address, 1);
    if (range)
        remove_range(context, range);
    pthread_mutex_unlock(&lock);
}

void variable_add(CUcontext context, struct range range)
{
    pthread_mutex_lock(&lock);
    ranges_add(&context->memory, range);
    pthread_mutex_unlock(&lock);
}

void variables_remove(CUcontext context, uint32_t module)
{
    pthread_mutex_lock(&lock);
    ranges_remove_owned(&context->memory, module);
    pthread_mutex_unlock(&lock);
}

void addresses_forget(CUcontext context)
{
    pthread_mutex_lock(&lock);
    while (context->memory.count)
        remove_range(context, &context->memory.items[context->memory.count - 1]);
    pthread_mutex_unlock(&lock);
}

bool is_pinned(uint64_t address, struct range *range)
{
    pthread_mutex_lock(&lock);
    const struct range *found = ranges_holding(&pinned, address, 1);
    if (found && range)
        *range = *found;
    pthread_mutex_unlock(&lock);
    return found;
}

bool pinned_add(uint64_t address, uint64_t bytes, enum pinning how)
{
    pthread_mutex_lock(&lock);
    bool ok = ranges_add(&pinned, (struct range){address, bytes, how});
    pthread_mutex_unlock(&lock);
    return ok;
}

bool pinned_remove(uint64_t address, enum pinning how)
{
    pthread_mutex_lock(&lock);
    const struct range *range = ranges_holding(&pinned, address, 1);
    bool ok = range && range->start == address && range->owner == how;
    if (ok)
        ranges_remove(&pinned, range);
    pthread_mutex_unlock(&lock);
    return ok;
}
