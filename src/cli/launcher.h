/* Runs a program, alone or under mpirun, so that it ends as it would have from the shell. */
#ifndef YOKE_CLI_LAUNCHER_H
#define YOKE_CLI_LAUNCHER_H

#include "cli/commands.h"

struct job {
    struct command program;
    int ranks;           /* 0 for the default */
    const char *hosts;   /* the text of a hostfile, or null */
    const char *scratch; /* an empty folder */
};

/* How a program ended: by `exit_status`, or by `signal` if that is not 0. */
struct ending {
    int exit_status, signal;
};

struct ending launch_job(struct job *job);

#endif
