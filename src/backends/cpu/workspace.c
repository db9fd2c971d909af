/* Each thread's workspace. It is mapped, since a thread's stack may be small and the program's
 * malloc may be its own; only the pages that a kernel touches take memory. */
#include "base/common.h"
#include "base/status.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <yoke/loop.h>

static pthread_key_t key;

static void unmap(void *workspace)
{
    munmap(workspace, YOKE_WORKSPACE_BYTES);
}

static void make_key(void)
{
    pthread_key_create(&key, unmap);
}

EXPORT char *yoke_workspace(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    char *workspace = pthread_getspecific(key);
    if (workspace)
        return workspace;
    workspace = mmap(NULL, YOKE_WORKSPACE_BYTES, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (workspace == MAP_FAILED) {
        say("out of memory");
        abort();
    }
    pthread_setspecific(key, workspace);
    return workspace;
}
