#include "runtime/watch.h"

#include "base/clock.h"
#include "base/common.h"
#include "runtime/keeper.h"
#include "runtime/pulls.h"
#include "runtime/ranks.h"
#include "runtime/runtime.h"
#include "runtime/share.h"
#include "runtime/stack.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* Watched code that calls this often with no launch worth sharing goes back to the plain copies. */
enum { MOST_IDLE_CALLS = 1 << 16 };

EXPORT int yoke_may_watch, yoke_is_idle;
struct thrift watch_thrift;
bool watch_is_blind;

static atomic_int idle_calls;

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

EXPORT void *yoke_callee(void *function, const char *place, const char *cause)
{
    void *twin = yoke_resident || !is_idle() ? twin_of(function) : NULL;
    if (!twin)
        yoke_settle(place, cause);
    return twin ? twin : function;
}
