/* The accesses that watched code announces: each brings home what it needs. */
#include "base/clock.h"
#include "base/common.h"
#include "runtime/keeper.h"
#include "runtime/pulls.h"
#include "runtime/watch.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdio.h>

/* The host fetches more than it asks for, and twice as much at every second miss in a row. */
enum { LEAST_GRAIN = 256, MOST_DOUBLINGS = 15 };

/* About what an announcement costs, and how many are charged at once. */
static const double TOUCH_S = 8e-9;
enum { TOUCHES_PER_CHARGE = 1024 };

static int misses, touches;

void watch_note_launch(void)
{
    misses = 0;
}

static void miss(struct interval bytes, bool writes, const char *place)
{
    int64_t grain = (int64_t)LEAST_GRAIN << MIN(misses / 2, MOST_DOUBLINGS);
    struct interval wide = {bytes.low / grain * grain, (bytes.high / grain + 1) * grain - 1};
    double start_s = clock_seconds();
    int64_t fetched = keeper_cares(bytes, false) ? keeper_touch(wide, false) : 0;
    if (writes)
        fetched += keeper_touch((struct interval){bytes.low / LEAST_GRAIN * LEAST_GRAIN,
                                                  bytes.high | (LEAST_GRAIN - 1)},
                                true);
    if (fetched) {
        misses++;
        pulls_note(place, writes ? "the host writes the data" : "the host reads the data", fetched);
    }
    watch_spend(clock_seconds() - start_s, place);
}

static struct interval interval_at(const volatile void *address, unsigned long bytes)
{
    int64_t low = (int64_t)MIN((uintptr_t)address, (uint64_t)FORM_LIMIT / 2);
    return (struct interval){low, low + (int64_t)MIN(bytes, (uint64_t)FORM_LIMIT / 4) - 1};
}

/* The program's errno must outlive whatever the drivers do. */
EXPORT void yoke_touch(const volatile void *address, unsigned long bytes, int writes,
                       const char *place)
{
    struct interval touched = interval_at(address, bytes);
    bool is_due = ++touches == TOUCHES_PER_CHARGE;
    bool cares = keeper_cares(touched, writes);
    if (!cares && !is_due)
        return;
    int error = errno;
    if (cares)
        miss(touched, writes, place);
    if (is_due)
        watch_spend(TOUCHES_PER_CHARGE * TOUCH_S, place);
    touches *= !is_due;
    errno = error;
}

/* It reads no further than libc is about to. */
EXPORT void *yoke_touch_string(const void *string, const char *place)
{
    for (int64_t at = (intptr_t)string; string && yoke_resident;) {
        int64_t away = keeper_next_away(at);
        if (away == FORM_LIMIT ||
            strnlen(pointer_at(at), (size_t)(away - at)) < (size_t)(away - at))
            break;
        yoke_touch(pointer_at(at = away), 1, false, place);
    }
    return (void *)string;
}

/* The call's other arguments may yet launch a loop, so settling alone would not do. */
EXPORT void *yoke_touch_stream(void *stream, const char *place)
{
    int error = errno;
    if (stream && fileno(stream) < 0) {
        yoke_settle(place, "it uses a stream that is in the program's memory");
        watch_is_blind = true;
    }
    errno = error;
    return stream;
}

/* An allocator that replaces libc's need not tell sizes, and the program's own may do anything. */
static bool allocator_tells_sizes(void)
{
    static int answer = -1;
    Dl_info frees, tells, own;
    if (answer < 0) {
        void *free_function = dlsym(RTLD_DEFAULT, "free"),
             *size_function = dlsym(RTLD_DEFAULT, "malloc_usable_size");
        answer = free_function && size_function && dladdr(free_function, &frees) &&
                 dladdr(size_function, &tells) && dladdr(&answer, &own) &&
                 frees.dli_fbase == tells.dli_fbase && frees.dli_fbase != own.dli_fbase;
    }
    return answer;
}

EXPORT void *yoke_touch_block(void *block, const char *place)
{
    int error = errno;
    if (yoke_resident && block && allocator_tells_sizes())
        keeper_forget(interval_at(block, malloc_usable_size(block)));
    else if (yoke_resident && block)
        yoke_settle(place, "it frees memory of an allocator that yoke does not know");
    errno = error;
    return block;
}
