/* The state that a process's launches share, and its beginning and end. */
#ifndef YOKE_RUNTIME_RUNTIME_H
#define YOKE_RUNTIME_RUNTIME_H

#include "base/settings.h"

#include <stdatomic.h>

struct runtime {
    struct settings settings;
    bool broken; /* a setting is bad, so no loop runs as a kernel */
    struct yoke_status complaint;
    bool recording; /* every launch is timed, for the report or the summary */
    bool tracing;   /* and goes on the timeline */
    double start_s;
    int quota; /* the cgroup's, in cores */
    int rank;
    uint64_t random; /* for YOKE_SPLIT */

    /* Set in a forked child and at exit: from then on, launches use this rank's threads alone. */
    atomic_bool detached;
};

extern struct runtime runtime;

void runtime_initialise(void);

/* One launch at a time owns the GPUs, the ranks and what has been learnt of them. */
bool runtime_try_own(void);
void runtime_disown(void);

/* Only an executable calls this, before its own constructors. On ranks other than 0 it never
 * returns. */
void yoke_start_program(void);

#endif
