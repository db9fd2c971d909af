/* Runs a program, alone or under mpirun, so that it ends as it would have from the shell. */
#ifndef YOKE_CLI_LAUNCHER_H
#define YOKE_CLI_LAUNCHER_H

#include "cli/commands.h"
#include "cli/ending.h"
#include "cli/hostfile.h"

struct job {
    struct command program;
    const struct settings *settings;
    int ranks;           /* 0 for the default */
    struct hosts *hosts; /* or null */
    const char *scratch; /* a private folder */
    bool has_own_mpi;
    bool is_joined; /* rank 0 alone runs `main`; of a script, that is not known */
};

struct ending launch_job(struct job *job);

#endif
