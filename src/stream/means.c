#include "stream/means.h"

#include "base/cores.h"
#include "base/files.h"
#include "runtime/guest.h"
#include "runtime/runtime.h"
#include "stream/identity.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/sysinfo.h>
#include <unistd.h>

enum { MOST_THREADS = 4096 };

/* A cgroup is also bound by each of its ancestors. "max" reads as 0. */
static uint64_t least_along(const char *root, char *group, const char *name, uint64_t least)
{
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        char path[PATH_MAX];
        *end = '\0';
        snprintf(path, sizeof path, "%s%s/%s", root, group, name);
        char *text = file_read(path, NULL);
        uint64_t limit = text ? strtoull(text, NULL, 10) : 0;
        least = limit ? MIN(least, limit) : least;
        free(text);
    }
    return least;
}

static uint64_t own_memory(void)
{
    struct sysinfo system;
    uint64_t bytes = sysinfo(&system) == 0 ? (uint64_t)system.totalram * system.mem_unit : 0;
    char *groups = file_read("/proc/self/cgroup", NULL), *rest = groups;
    for (char *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        if (line && !*controllers)
            bytes = least_along("/sys/fs/cgroup", line, "memory.max", bytes);
        else if (line && same_text(controllers, "memory"))
            bytes = least_along("/sys/fs/cgroup/memory", line, "memory.limit_in_bytes", bytes);
    }
    free(groups);
    return bytes;
}

struct means own_means(const struct graph *graph)
{
    const char *threads = getenv("OMP_NUM_THREADS");
    struct means means = {.memory = own_memory(), .seat.quota = runtime.quota, .gpus = NONE};
    gethostname(means.host, sizeof means.host - 1);
    means.seat.host = key_add((struct key){0}, means.host, strlen(means.host)).low;
    means.seat.threads = (int)MIN(MAX(strtol(threads ? threads : "", NULL, 10), 0), MOST_THREADS);
    cores_allowed(&means.seat.cores);
    for (int node = 0; node < graph->node_count; node++)
        if (graph->nodes[node].stage.needs.gpu)
            means.gpus = guest_gpu_count();
    return means;
}
