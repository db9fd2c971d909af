/* Readies a job's hosts: settles which of them runs `main`, and sees that all can take part. */
#ifndef YOKE_CLI_MUSTER_H
#define YOKE_CLI_MUSTER_H

#include "cli/visit.h"

struct muster {
    struct visits visits; /* to be ended after the job */
    bool main_is_here;
};

/* Puts rank 0's host first in the job's list, and settles its ranks. False once it has said why. */
bool muster_hosts(struct muster *muster, struct job *job, const struct mpirun *mpirun);

/* Adds the words that start yoke on any of the hosts, be it there in place or as a copy. */
void muster_add_yoke(struct command *command, const struct muster *muster);

#endif
