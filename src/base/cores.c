#include "base/cores.h"

#include "base/common.h"
#include "base/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void cores_allowed(cpu_set_t *cores)
{
    if (sched_getaffinity(0, sizeof *cores, cores) == 0)
        return;
    CPU_ZERO(cores);
    for (long i = 0; i < MIN(sysconf(_SC_NPROCESSORS_ONLN), CPU_SETSIZE); i++)
        CPU_SET(i, cores);
}

/* Reads up to two numbers. A word such as "max" reads as 0. */
static void read_numbers(const char *folder, const char *name, long numbers[2])
{
    char path[PATH_MAX + 32], *rest;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    char *text = file_read(path, NULL);
    numbers[0] = strtol(text ? text : "", &rest, 10);
    numbers[1] = strtol(rest, NULL, 10);
    free(text);
}

static int quota_of(const char *folder, bool unified)
{
    long quota[2], period[2];
    read_numbers(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", quota);
    period[0] = quota[1];
    if (!unified && quota[0] > 0)
        read_numbers(folder, "cpu.cfs_period_us", period);
    if (quota[0] <= 0 || period[0] <= 0)
        return INT_MAX;
    return (int)MIN((quota[0] - 1) / period[0] + 1, INT_MAX);
}

/* A group is also bound by each of its ancestors. */
static int quota_along(const char *root, const char *group, bool unified)
{
    char folder[PATH_MAX];
    size_t top = (size_t)snprintf(folder, sizeof folder, "%s%s", root, unified ? "" : "/cpu");
    snprintf(folder + top, sizeof folder - top, "%s", same_text(group, "/") ? "" : group);
    for (int least = INT_MAX;;) {
        int quota = quota_of(folder, unified);
        least = MIN(least, quota);
        char *slash = strrchr(folder + top, '/');
        if (!slash)
            return least;
        *slash = '\0';
    }
}

int cores_quota_under(const char *root, const char *membership)
{
    int least = INT_MAX;
    char *copy = strdup(membership), *rest = copy;
    for (char *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        for (char *name; line && (name = strsep(&controllers, ","));) {
            int quota = !*name || same_text(name, "cpu") ? quota_along(root, line, !*name) : least;
            least = MIN(least, quota);
        }
    }
    free(copy);
    return least;
}

int cores_quota(void)
{
    char *membership = file_read("/proc/self/cgroup", NULL);
    int quota = membership ? cores_quota_under("/sys/fs/cgroup", membership) : INT_MAX;
    free(membership);
    return quota;
}
