/* Pinned host memory: what queued copies read and write late, and what kernels may use. */
#include "driver/driver.h"

#include <stdlib.h>

enum { ALIGNMENT = 4096 };

static struct pinned *allocations;

struct pinned *pinned_at(uint64_t address)
{
    struct pinned *pinned = allocations;
    while (pinned && address - (uintptr_t)pinned->start >= pinned->bytes)
        pinned = pinned->next;
    return pinned;
}

bool pinned_covers(uint64_t address, uint64_t bytes)
{
    pthread_mutex_lock(&driver_lock);
    const struct pinned *pinned = pinned_at(address);
    bool covers = pinned && address - (uintptr_t)pinned->start + bytes <= pinned->bytes;
    pthread_mutex_unlock(&driver_lock);
    return covers;
}

/* Frees the allocation that begins at `start`, and all those of `context`. */
static void free_matching(const void *start, CUcontext context)
{
    for (struct pinned **link = &allocations, *pinned; (pinned = *link);) {
        if (pinned->start == start || pinned->context == context) {
            *link = pinned->next;
            free(pinned->start);
            free(pinned);
        } else {
            link = &pinned->next;
        }
    }
}

void pinned_free_all(CUcontext context)
{
    free_matching(NULL, context);
}

static CUresult allocate(void **start, size_t bytes)
{
    note(" bytes=%zu", bytes);
    if (!start || !bytes)
        return MISUSE(CUDA_ERROR_INVALID_VALUE, "it needs a pointer and at least one byte");
    if (posix_memalign(start, ALIGNMENT, bytes))
        return CUDA_ERROR_OUT_OF_MEMORY;
    struct pinned *pinned = must(malloc(sizeof *pinned));
    *pinned = (struct pinned){allocations, context_current(), memset(*start, POISON, bytes), bytes};
    allocations = pinned;
    return CUDA_SUCCESS;
}

EXPORT CUresult cuMemAllocHost(void **pp, size_t bytesize)
{
    ENTER(NEEDS_CONTEXT);
    return leave(allocate(pp, bytesize));
}

/* With unified addressing all pinned memory is portable and mapped, so no flag changes it. */
EXPORT CUresult cuMemHostAlloc(void **pp, size_t bytesize, unsigned Flags)
{
    ENTER(NEEDS_CONTEXT);
    const unsigned known =
        CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_WRITECOMBINED;
    return leave(Flags & ~known ? CUDA_ERROR_INVALID_VALUE : allocate(pp, bytesize));
}

EXPORT CUresult cuMemFreeHost(void *p)
{
    ENTER(NEEDS_CONTEXT);
    if (!p)
        return leave(CUDA_SUCCESS);
    const struct pinned *pinned = pinned_at((uintptr_t)p);
    if (!pinned || pinned->start != p)
        return leave(MISUSE(CUDA_ERROR_INVALID_VALUE, "%p is not a pinned allocation", p));
    queue_drain(1U << pinned->context->device, pinned);
    free_matching(p, NULL);
    return leave(context_current()->fault);
}
