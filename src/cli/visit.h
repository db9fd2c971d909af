/* Visits hosts over ssh, all at once: checks that each can run a job, and ships the cargo to
 * those that lack it. visit.sh is the other end. A host deletes its copy when the visit ends,
 * however this process does. */
#ifndef YOKE_CLI_VISIT_H
#define YOKE_CLI_VISIT_H

#include "cli/mpirun.h"

struct visit {
    const struct host *host;
    const char *problem; /* why it cannot take part, or null; it follows the host's name */
    const char *shipped; /* a pattern in sh for the folder of its copy, or null if it needs none */
    const char *listing; /* what `yoke devices` printed there, if that was asked for */
    bool sees_token;
    struct call *call;
};

struct visits {
    struct visit *items;
    int count;
};

struct purpose {
    const struct job *job; /* its hosts are not read */
    const struct mpirun *mpirun;
    const char *token;         /* a path to look for, or null */
    const char *devices_flags; /* for `yoke devices`, which a job with no program runs */
};

/* Give each visit its host. Returns once all have answered; fails if a signal is caught first, or
 * for a cause on this machine. In any case, end them. */
bool visits_make(struct visits *visits, const struct purpose *purpose, struct yoke_status *status);

/* One whose connection has closed since, or null. */
const struct visit *visits_find_lost(const struct visits *visits);

void visits_end(struct visits *visits);

#endif
