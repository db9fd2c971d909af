/* One OpenMP loop in a source file: where it is, what became of it, and the text that the
 * spliced call needs. The front end fills it, analysis sets its level, and emission reads it. */
#ifndef YOKE_IR_SITE_H
#define YOKE_IR_SITE_H

#include "compiler/ir/ir.h"

enum level { LEVEL_HOST, LEVEL_VECTOR, LEVEL_ANYWHERE };

/* A place in the preprocessed text, and the line marker that resumes the user's numbering there. */
struct spot {
    size_t offset;
    const char *marker;
};

/* The header of one collapsed loop. Expressions are the user's own text. */
struct header {
    const char *counter, *first, *limit, *step;
    enum type type;
    bool descends, inclusive;
    bool step_is_negated; /* written as `-= step` */
    bool lastprivate;
};

struct result {
    const char *name;
    enum type type;
};

/* A `parallel` directive that holds worksharing loops and nothing else. If all of them lift, the
 * directive goes, and each loop becomes a launch of its own. */
struct region {
    struct spot directive, after_directive;
    bool only_loops, dissolved;
};

struct site {
    const char *file;
    int line;
    enum level level;
    const char *reason;
    struct kernel *kernel; /* null at the host level, and inside another lifted loop */
    struct shape *shape;

    bool is_simd;          /* it runs on its caller's thread alone... */
    int shortest;          /* ...and as written with fewer iterations than this */
    bool forks;            /* it is a `parallel for`, taken apart into a team and a `for` */
    bool in_team;          /* a `for` directive, run by threads that already exist */
    struct region *region; /* the `parallel` around such a loop, if in the same function */

    struct spot directive, after_directive, body, end; /* `body` is that of the last dimension */
    size_t body_end;
    struct header headers[YOKE_MAX_DIMENSIONS];
    LIST(struct result) results; /* lastprivate variables, the counters aside */

    const char *threads, *condition; /* num_threads and if; null when absent */
    const char *chunk;               /* of the schedule clause; null when absent */
    const char *cost, *cost_marker;  /* of `#pragma yoke cost`; null when absent */
    int cost_line;
    bool is_static; /* its schedule clause says so */
    bool dynamic, scheduled_later, nowait;
    const char *home_limit;   /* why it cannot leave this rank's threads, or null */
    const char *team_refusal; /* why it can lift only if its region dissolves, or null */
    const char *team_limit;   /* why it can leave the team only if its region dissolves, or null */
    const char *fork_clauses; /* for the team that it `forks` */
    const char *team_clauses; /* for the directive that deals out parts to a team */
    const char *region_clauses; /* for the `parallel for` that stands in for a dissolved region */
};

typedef LIST(struct site *) site_list;

#endif
