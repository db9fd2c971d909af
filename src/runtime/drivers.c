#include "runtime/drivers.h"

#include "base/clock.h"
#include "runtime/signals.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static atomic_int inside;
static atomic_bool closed;
static pid_t own_process;
static _Thread_local bool is_inside;

/* glibc's hook for C++ thread_local objects. exit() runs these before any atexit handler. */
// NOLINTBEGIN(*-reserved-identifier)
int __cxa_thread_atexit_impl(void (*function)(void *), void *argument, void *library);
extern void *__dso_handle __attribute__((visibility("hidden")));
// NOLINTEND(*-reserved-identifier)

bool start_quiet_thread(void *(*function)(void *), void *argument)
{
    sigset_t quiet, before;
    sigfillset(&quiet);
    sigdelset(&quiet, SIGSEGV);
    sigdelset(&quiet, SIGBUS);
    sigdelset(&quiet, SIGFPE);
    pthread_sigmask(SIG_SETMASK, &quiet, &before);
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, function, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (started)
        pthread_detach(thread);
    return started;
}

/* A driver may itself call exit. */
static void settle(void)
{
    for (double start_s = clock_seconds();
         getpid() == own_process && atomic_load(&inside) > is_inside;)
        pause_since(start_s);
}

void drivers_close(void)
{
    atomic_store(&closed, true);
    settle();
}

/* Any thread but the first may be ending alone. */
static void at_end_of_thread(void *unused)
{
    (void)unused;
    (gettid() == getpid() ? drivers_close : settle)();
}

void drivers_expect(void)
{
    own_process = getpid();
    signals_note_libraries();
    __cxa_thread_atexit_impl(at_end_of_thread, NULL, (void *)&__dso_handle);
}

static bool enter(void)
{
    atomic_fetch_add(&inside, 1);
    is_inside = !atomic_load(&closed);
    if (!is_inside)
        atomic_fetch_sub(&inside, 1);
    return is_inside;
}

bool drivers_use(void (*use)(void *), void *argument, bool loads)
{
    if (!enter())
        return false;
    struct signal_state signals;
    if (loads)
        signals_save(&signals);
    use(argument);
    if (loads) {
        signals_restore(&signals);
        /* Exit handlers run newest first, so this one comes before all that the driver has by now.
         */
        atexit(drivers_close);
    }
    is_inside = false;
    atomic_fetch_sub(&inside, 1);
    return true;
}
