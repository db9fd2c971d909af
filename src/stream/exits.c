#include "stream/exits.h"

#include "runtime/runtime.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static _Thread_local struct yoke_item *running;
static pid_t own_process;

struct yoke_item *exits_watch(struct yoke_item *item)
{
    struct yoke_item *before = running;
    running = item;
    return before;
}

_Noreturn void park(void)
{
    for (;;)
        pause();
}

/* It registers itself again for the next thread, since many items may fail alike. Closing a nested
 * stream uncovers the outer one's item, and brings this thread back here too. */
static void notice_exit(int status, void *unused)
{
    struct yoke_item *item = exits_watch(NULL);
    if (item && getpid() == own_process) {
        on_exit(notice_exit, unused);
        item->scene->exits(item, status);
    }
    if (runtime.rank && !running)
        _exit(status); /* none of the program's destructors may run here */
}

static void expect_once(void)
{
    own_process = getpid();
    on_exit(notice_exit, NULL);
}

void exits_expect(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, expect_once);
}
