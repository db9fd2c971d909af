#include "runtime/probe.h"

#include "base/common.h"
#include "runtime/launch.h"

#include <sys/mman.h>
#include <unistd.h>
#include <yoke/watch.h>

#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ 22
#endif

enum { SMALLEST_PAGE = 4096 };

/* Present in programs built with AddressSanitizer, which objects to more than the kernel does. */
// NOLINTNEXTLINE(*-reserved-identifier)
void *__asan_region_is_poisoned(void *start, size_t bytes) __attribute__((weak));

static bool is_poisoned(char *start, size_t bytes)
{
    return __asan_region_is_poisoned && __asan_region_is_poisoned(start, bytes);
}

static bool is_mapped(char *start, size_t bytes)
{
    size_t into_page = (uintptr_t)start % (size_t)getpagesize();
    return (uintptr_t)start >= (size_t)getpagesize() &&
           madvise(start - into_page, bytes + into_page, MADV_POPULATE_READ) == 0;
}

bool is_readable(struct interval hull)
{
    char *start = pointer_at(hull.low);
    size_t bytes = (size_t)(hull.high - hull.low + 1);
    return is_mapped(start, bytes) && !is_poisoned(start, bytes);
}

/* yoke's targets are little-endian, and the caller narrows the value again. */
EXPORT unsigned long yoke_peek(struct yoke_call *call, unsigned long address, int bytes, int sure)
{
    char *start = pointer_at((int64_t)address);
    unsigned long page = address / SMALLEST_PAGE, value = 0;
    bool known = page && page == (address + bytes - 1) / SMALLEST_PAGE &&
                 (page == call->probed[0] || page == call->probed[1]);
    known |= sure && call_iterations(call);
    if ((!known && !is_mapped(start, (size_t)bytes)) || is_poisoned(start, (size_t)bytes)) {
        call->obstacle = BAD_POINTER;
        return 0;
    }
    if (page != call->probed[0]) {
        call->probed[1] = call->probed[0];
        call->probed[0] = page;
    }
    if (call->watched)
        yoke_reach(start, (size_t)bytes, false, call->watched);
    memcpy(&value, start, (size_t)bytes);
    return value;
}
