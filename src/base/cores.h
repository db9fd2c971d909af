/* How many cores this process may use. */
#ifndef YOKE_BASE_CORES_H
#define YOKE_BASE_CORES_H

#include <limits.h>
#include <sched.h>

void cores_allowed(cpu_set_t *cores);

/* The cgroup's CPU quota in whole cores, rounded up; INT_MAX if there is none. */
int cores_quota(void);

/* The same for a process whose /proc/self/cgroup holds `membership`, with cgroups at `root`. */
int cores_quota_under(const char *root, const char *membership);

#endif
