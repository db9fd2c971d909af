/* Runs commands side by side, in the order in which they were added, and no more than there are
 * cores. The longest should come first: it then has a core to itself from the start. */
#ifndef YOKE_DRIVER_JOBS_H
#define YOKE_DRIVER_JOBS_H

#include "compiler/driver/build.h"

struct job {
    struct command command;
    pid_t process; /* 0 unless it is running */
    bool has_succeeded;
};

struct jobs {
    struct build *build;
    LIST(struct job *) all;
    int started, running;
};

/* For a command that host_compiler began. Its messages go to a scratch file of its own. */
struct job *jobs_add(struct jobs *jobs, struct command command);

/* Starts those that there is room for, at least one, while other work takes `busy_cores`. */
void jobs_start(struct jobs *jobs, int busy_cores);

/* These return once none is running. The second starts no more. */
void jobs_finish(struct jobs *jobs);
void jobs_abandon(struct jobs *jobs);

#endif
