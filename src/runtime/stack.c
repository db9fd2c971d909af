#include "runtime/stack.h"

#include "base/common.h"
#include "memory/nest.h"

#include <pthread.h>
#include <unistd.h>

/* AddressSanitizer moves variables to a second stack. */
// NOLINTBEGIN(*-reserved-identifier)
void *__asan_get_current_fake_stack(void) __attribute__((weak));
void *__asan_addr_is_in_fake_stack(void *stack, void *address, void **begin, void **end)
    __attribute__((weak));
// NOLINTEND(*-reserved-identifier)

/* With no limit, glibc counts all down to the heap, into which that may yet grow. */
enum { LARGEST_STACK_GB = 1024 };

static _Thread_local struct interval own;

/* Any other thread's counts as empty. */
static struct interval find_own(void)
{
    pthread_attr_t attributes;
    void *start;
    size_t bytes;
    if (gettid() != getpid() || pthread_getattr_np(pthread_self(), &attributes) != 0)
        return (struct interval){1, 0};
    pthread_attr_getstack(&attributes, &start, &bytes);
    pthread_attr_destroy(&attributes);
    int64_t end = (intptr_t)start + (int64_t)bytes;
    return (struct interval){MAX((intptr_t)start, end - ((int64_t)LARGEST_STACK_GB << 30)),
                             end - 1};
}

bool runs_on_first_stack(void)
{
    if (!own.low)
        own = find_own();
    int64_t frame = (intptr_t)__builtin_frame_address(0);
    return own.low <= frame && frame <= own.high;
}

static bool is_on_second_stack(int64_t address)
{
    return __asan_get_current_fake_stack &&
           __asan_addr_is_in_fake_stack(__asan_get_current_fake_stack(), pointer_at(address), NULL,
                                        NULL);
}

bool is_on_stack(struct interval bytes)
{
    return intervals_meet(own, bytes) || is_on_second_stack(bytes.low) ||
           is_on_second_stack(bytes.high);
}
