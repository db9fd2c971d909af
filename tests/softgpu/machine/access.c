/* Checks a thread's accesses to memory, and keeps its local memory and frames. */
#include "base/common.h"
#include "machine/run.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_DEPTH = 256, MOST_LOCAL_BYTES = 512 << 10 };

static void reserve(struct buffer *buffer, uint32_t bytes)
{
    if (bytes > buffer->capacity)
        *buffer = (struct buffer){must(realloc(buffer->bytes, bytes)), bytes};
}

void access_enter(struct thread *thread, int depth, uint32_t top, int line)
{
    struct buffer *local = &((struct fiber *)thread)->local;
    if (depth > MOST_DEPTH || top > MOST_LOCAL_BYTES)
        fault(thread, CUDA_ERROR_ILLEGAL_ADDRESS, line, "its stack overflows");
    if (top > thread->local_bytes) {
        reserve(local, top);
        memset(local->bytes + thread->local_bytes, POISON, top - thread->local_bytes);
    }
    thread->local_bytes = top;
}

void *access_frame(struct thread *thread, int depth, uint32_t bytes)
{
    struct fiber *fiber = (struct fiber *)thread;
    if (depth == fiber->frame_count) {
        fiber->frames = must(reallocarray(fiber->frames, depth + 1, sizeof *fiber->frames));
        fiber->frames[fiber->frame_count++] = (struct buffer){0};
    }
    reserve(&fiber->frames[depth], bytes);
    return fiber->frames[depth].bytes;
}

/* Says why the quick check in the translated code did not pass a global address. */
static void explain_global(const struct block *block, uint64_t address, uint32_t bytes, char *cause,
                           size_t capacity)
{
    const struct region *region = &block->regions[(address >> REGION_SHIFT) % REGION_COUNT];
    uint64_t offset = address - region->address;
    if (!region->host || offset >> REGION_SHIFT)
        snprintf(cause, capacity, "is outside every allocation");
    else if (offset + bytes > region->bytes)
        snprintf(cause, capacity, "is at offset %" PRIu64 " of an allocation of %" PRIu64 " bytes",
                 offset, region->bytes);
    else if (region->owner[ACCESS_READ] & block->reach)
        snprintf(cause, capacity, "is in constant memory");
    else
        snprintf(cause, capacity, "is on another device, without peer access");
}

/* Returns null if the bytes are not the thread's to use. */
static char *find(struct thread *thread, enum space space, uint64_t address, uint32_t bytes,
                  int access, int line)
{
    if (space == SPACE_SHARED)
        return shared_locate(thread, address, bytes, access, line);
    if (space == SPACE_LOCAL) {
        bool inside = address < thread->local_bytes && bytes <= thread->local_bytes - address;
        return inside ? ((struct fiber *)thread)->local.bytes + address : NULL;
    }
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return run_of(thread)->grid->is_pinned(address, bytes) ? (char *)address : NULL;
}

char *access_locate(struct thread *thread, enum space space, uint64_t address, uint32_t bytes,
                    int access, int line)
{
    if (space == SPACE_PARAM)
        space = SPACE_LOCAL;
    if (space == SPACE_GENERIC && (space = space_of(address)) != SPACE_GLOBAL)
        address &= ~WINDOW_MASK;
    bool aligned = address % bytes == 0;
    char *found = aligned ? find(thread, space, address, bytes, access, line) : NULL;
    if (found)
        return found;

    char cause[128] = "is out of bounds";
    if (aligned && space <= SPACE_CONST)
        explain_global(thread->block, address, bytes, cause, sizeof cause);
    static const char *const SPACES[] = {"generic", "global", "constant", "shared", "local"};
    fault(thread, aligned ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_ERROR_MISALIGNED_ADDRESS, line,
          "a %s of %u bytes at %s address %#" PRIx64 " %s",
          access & ACCESS_WRITE ? "store" : "load", bytes, SPACES[space], address,
          aligned ? cause : "is misaligned");
}
