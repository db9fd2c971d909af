#include "runtime/watch.h"

#include "base/clock.h"
#include "base/common.h"
#include "runtime/keeper.h"
#include "runtime/pulls.h"
#include "runtime/ranks.h"
#include "runtime/runtime.h"
#include "runtime/share.h"
#include "runtime/stack.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The host fetches more than it asks for, and twice as much at every second miss in a row. */
enum { LEAST_GRAIN = 256, MOST_DOUBLINGS = 15 };

/* Watched code that calls this often with no launch worth sharing goes back to the plain copies. */
enum { MOST_IDLE_CALLS = 1 << 16 };

/* About what an announcement costs, and how many are charged at once. */
static const double TOUCH_S = 8e-9;
enum { TOUCHES_PER_CHARGE = 1024 };

EXPORT int yoke_may_watch, yoke_is_idle;
struct thrift watch_thrift;
bool watch_is_blind;

static atomic_int idle_calls;
static int misses, touches;

static bool has_gpu_driver(void)
{
    static const char *const NODES[] = {"/dev/nvidiactl", "/dev/kfd", "/dev/dxg", "/dev/dri"};
    for (int i = 0; i < COUNT(NODES); i++)
        if (access(NODES[i], F_OK) == 0)
            return true;
    return getenv("YOKE_SERVER"); /* under `yoke remote` */
}

void watch_decide(void)
{
    const struct settings *settings = &runtime.settings;
    yoke_may_watch = !runtime.broken && settings->resident && !settings->check &&
                     (settings->force_split || settings->schedule == SCHEDULE_LPS ||
                      settings->schedule == SCHEDULE_STATIC) &&
                     (ranks_count() || settings->named_count || settings->require_gpu ||
                      settings->force_split || (!settings->devices_named && has_gpu_driver()));
}

void watch_wake(void)
{
    atomic_store_explicit(&idle_calls, 0, memory_order_relaxed);
    __atomic_store_n(&yoke_is_idle, 0, __ATOMIC_RELAXED);
}

/* Counts a call. */
static bool is_idle(void)
{
    int calls = atomic_load_explicit(&idle_calls, memory_order_relaxed);
    if (calls < MOST_IDLE_CALLS)
        atomic_store_explicit(&idle_calls, calls + 1, memory_order_relaxed);
    else
        __atomic_store_n(&yoke_is_idle, 1, __ATOMIC_RELAXED);
    return calls >= MOST_IDLE_CALLS;
}

EXPORT int yoke_start_watching(void)
{
    return runs_on_first_stack() && !is_idle() && share_is_conceivable();
}

static _Thread_local bool is_expected;

EXPORT void yoke_expect(void)
{
    is_expected = true;
}

EXPORT int yoke_is_expected(void)
{
    bool answer = is_expected;
    is_expected = false;
    return answer;
}

EXPORT void yoke_settle(const char *place, const char *cause)
{
    if (yoke_resident) {
        bool had_copies = keeper_ledger()->copied.count;
        int error = errno;
        double start_s = clock_seconds();
        int64_t bytes = keeper_settle();
        thrift_spend(&watch_thrift, clock_seconds() - start_s);
        if (had_copies)
            pulls_note(place, cause, bytes);
        errno = error;
    }
    thrift_close(&watch_thrift);
}

void watch_spend(double lost_s, const char *place)
{
    if (!thrift_spend(&watch_thrift, lost_s) && !share_is_demanded() &&
        runtime.settings.schedule == SCHEDULE_LPS)
        yoke_settle(place, "keeping the data away cost more than it gained");
}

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

EXPORT void *yoke_callee(void *function, const char *place, const char *cause)
{
    void *twin = yoke_resident || !is_idle() ? twin_of(function) : NULL;
    if (!twin)
        yoke_settle(place, cause);
    return twin ? twin : function;
}
