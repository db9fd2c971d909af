#include "topology/binding.h"

#include "base/cores.h"

#include <unistd.h>

/* The launcher has bound this rank with no thought of its GPU, so the launcher's own mask is the
 * measure of what the job has. The kernel also holds it within the cgroup. */
bool bind_near(const cpu_set_t *near)
{
    cpu_set_t cores, launcher;
    cores_allowed(&cores);
    if (sched_getaffinity(getppid(), sizeof launcher, &launcher) == 0)
        CPU_OR(&cores, &cores, &launcher);
    CPU_AND(&cores, &cores, near);
    return CPU_COUNT(&cores) && sched_setaffinity(0, sizeof cores, &cores) == 0;
}
