/* Device memory. Each allocation is a region: a slot of addresses backed by the host's heap. */
#include "driver/driver.h"

#include <stdlib.h>

/* Slots below this would give addresses that a host which ignores the top byte could use. */
enum { FIRST_SLOT = 1 << 12 };

struct region regions[REGION_COUNT];

static struct {
    CUcontext context;
    enum allocation_kind kind;
} owners[REGION_COUNT];

/* Slots are taken in turn, so that a freed address stays invalid for as long as possible. */
static struct region *free_slot(void)
{
    static int next;
    for (int tries = 0; tries < REGION_COUNT - FIRST_SLOT; tries++) {
        struct region *region = &regions[FIRST_SLOT + next];
        next = (next + 1) % (REGION_COUNT - FIRST_SLOT);
        if (!region->host)
            return region;
    }
    return NULL;
}

struct region *region_create(CUcontext context, size_t bytes, enum allocation_kind kind)
{
    struct region *region =
        bytes <= options.memory_bytes - context->used_bytes ? free_slot() : NULL;
    char *host = region ? malloc(bytes) : NULL;
    if (!host)
        return NULL;
    uint64_t slot = region - regions;
    uint32_t bit = 1U << context->device;
    *region =
        (struct region){.address = GLOBAL_WINDOW | slot << REGION_SHIFT,
                        .bytes = bytes,
                        .host = memset(host, kind == ALLOCATION_OF_CALLER ? POISON : 0, bytes),
                        .owner = {bit, kind == ALLOCATION_CONSTANT ? 0 : bit}};
    owners[slot].context = context;
    owners[slot].kind = kind;
    context->used_bytes += bytes;
    return region;
}

CUcontext region_context(const struct region *region)
{
    return owners[region - regions].context;
}

void region_free(struct region *region)
{
    region_context(region)->used_bytes -= region->bytes;
    free(region->host);
    *region = (struct region){0};
}

struct region *region_at(uint64_t address)
{
    struct region *region = &regions[(address >> REGION_SHIFT) % REGION_COUNT];
    return address - region->address < region->bytes ? region : NULL;
}

void regions_free_all(CUcontext context)
{
    for (int slot = FIRST_SLOT; slot < REGION_COUNT && context->used_bytes; slot++)
        if (regions[slot].host && owners[slot].context == context)
            region_free(&regions[slot]);
}

EXPORT CUresult cuMemGetInfo(size_t *free, size_t *total)
{
    ENTER(NEEDS_CONTEXT);
    if (free)
        *free = options.memory_bytes - context_current()->used_bytes;
    if (total)
        *total = options.memory_bytes;
    return leave(CUDA_SUCCESS);
}

EXPORT CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
    ENTER(NEEDS_CONTEXT);
    note(" bytes=%zu", bytesize);
    if (!dptr || !bytesize)
        return leave(MISUSE(CUDA_ERROR_INVALID_VALUE, "it needs a pointer and a size above 0"));
    const struct region *region = region_create(context_current(), bytesize, ALLOCATION_OF_CALLER);
    if (!region)
        return leave(CUDA_ERROR_OUT_OF_MEMORY);
    *dptr = region->address;
    return leave(CUDA_SUCCESS);
}

/* It knows one attribute, and only of device memory. */
EXPORT CUresult cuPointerGetAttribute(void *data, CUpointer_attribute attribute, CUdeviceptr ptr)
{
    ENTER(NEEDS_INIT);
    if (!data || attribute != CU_POINTER_ATTRIBUTE_MEMORY_TYPE || !region_at(ptr))
        return leave(CUDA_ERROR_INVALID_VALUE);
    *(unsigned *)data = CU_MEMORYTYPE_DEVICE;
    return leave(CUDA_SUCCESS);
}

static struct region *allocation_at(CUdeviceptr address)
{
    struct region *region = region_at(address);
    bool found = region && region->address == address &&
                 owners[region - regions].kind == ALLOCATION_OF_CALLER;
    return found ? region : NULL;
}

/* The devices whose kernels may be using a context's memory. */
static uint32_t users_of(CUcontext context)
{
    uint32_t devices = 1U << context->device;
    for (CUstream stream = streams; stream; stream = stream->next)
        if (stream->context->peers >> context->device & 1)
            devices |= 1U << stream->context->device;
    return devices;
}

EXPORT CUresult cuMemFree(CUdeviceptr dptr)
{
    ENTER(NEEDS_CONTEXT);
    struct region *region = allocation_at(dptr);
    if (region)
        queue_drain(users_of(region_context(region)), region);
    /* Another thread may have freed it during the wait. */
    if ((region = allocation_at(dptr)))
        region_free(region);
    else if (dptr)
        return leave(MISUSE(CUDA_ERROR_INVALID_VALUE, "%#llx is not an allocation", dptr));
    return leave(context_current()->fault);
}
