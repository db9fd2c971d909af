/* Finds the launcher that `yoke run` uses, and speaks its dialect. */
#ifndef YOKE_CLI_MPIRUN_H
#define YOKE_CLI_MPIRUN_H

#include "base/status.h"
#include "cli/launcher.h"

struct mpirun {
    const char *name, *path; /* as the user gave it, and absolute */
    bool is_mpich;           /* or else Open MPI */
    const char *version;     /* such as "4.1.4" */
    const char *title;       /* such as "Open MPI 4.1.4" */
};

/* YOKE_MPIRUN, or else `mpirun`. */
bool mpirun_find(struct arena *arena, struct mpirun *mpirun, struct yoke_status *status);

/* Whether the job may go on without a rank that has died, by ULFM. */
bool mpirun_outlives_ranks(const struct mpirun *mpirun, const struct job *job);

/* Adds the launcher and its flags for `job`, whose `ranks` is settled; a rank's words come next.
 * Fails, having said why, if the list of hosts cannot be written. */
bool mpirun_begin(struct command *command, const struct mpirun *mpirun, const struct job *job,
                  bool forwards_input);

#endif
