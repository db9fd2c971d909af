#include "runtime/scratch.h"

#include "memory/mirror.h"

#include <stdlib.h>
#include <sys/mman.h>

/* One fault for such a page costs a fraction of those for its small ones. */
enum { HUGE_PAGE_BYTES = 2 << 20 };

char *scratch_reserve(struct scratch *scratch, size_t bytes)
{
    if (bytes <= scratch->capacity && scratch->bytes)
        return scratch->bytes;
    free(scratch->bytes);
    size_t unit = bytes < HUGE_PAGE_BYTES / 2 ? WINDOW_ALIGNMENT : HUGE_PAGE_BYTES;
    size_t capacity = (bytes + bytes / 4) / unit * unit + unit;
    scratch->bytes = aligned_alloc(unit, capacity);
    scratch->capacity = scratch->bytes ? capacity : 0;
    if (unit == HUGE_PAGE_BYTES)
        madvise(scratch->bytes, scratch->capacity, MADV_HUGEPAGE);
    return scratch->bytes;
}
