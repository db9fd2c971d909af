/* The loops that this process has loaded, and each thread's notes on them. */
#ifndef YOKE_RUNTIME_REGISTRY_H
#define YOKE_RUNTIME_REGISTRY_H

#include "runtime/memo.h"
#include "schedule/contest.h"

/* What one device has done for one loop. */
struct tally {
    long iterations, bytes;
    double busy_s;
};

/* A thread keeps its own, so that a launch takes no lock. The report adds them up. */
struct notes {
    struct memos memos;
    const struct yoke_cpu_kernel *kernel;
    double unit_s;               /* one thread's time for a unit of the nest's work */
    bool measured, excluded;     /* by YOKE_LOOPS */
    double spent_s;              /* about how long this loop has taken so far */
    double earlier_s;            /* and in an earlier run, whose model it started from; else 0 */
    bool has_recalled;           /* it has looked for such a model... */
    struct model *earlier;       /* ...and this is what it found; see models.h */
    struct foresight *foresight; /* see predict.h; may be null */
    double unevenness;           /* how unequally its threads have lately got on, as a fraction */
    unsigned long runs;
    struct contest contest;
    struct {
        enum turn turn;
        double start_s;
        long iterations;
        int threads;
    } heat;                    /* the launch that the contest is timing */
    bool is_brief;             /* its team's latest launch was too short to share */
    int missed_meetings;       /* in a row */
    unsigned long invitations; /* since the last one that took place */

    long launches, declined;
    char why_declined[160];
    double seconds;
    struct tally cpu;
    const char *predictor; /* of its latest launch; null if it is even */
    double errors;         /* of its predictions, added up... */
    long predictions;      /* ...over this many */
};

/* An entry outlives its loop, which goes when a shared library is unloaded. */
struct entry {
    const struct yoke_loop *loop; /* null once it has gone */
    uint64_t hash;
    char *file;
    int line, number;
    bool is_mobile;          /* its level is *anywhere* */
    _Atomic unsigned told;   /* what YOKE_CHECK has said of it; see check.c */
    struct sharing *sharing; /* see share.h; null until it is first shared */
};

/* The calling thread's. Null if the loop cannot run as a kernel. */
struct notes *notes_for(const struct yoke_loop *loop);

/* Those that it has already, or null. */
struct notes *notes_if_any(int number);

/* Loops are numbered from 1. Null past the last. */
struct entry *registry_entry(int number);
const struct yoke_loop *registry_find(uint64_t hash);
const struct entry *registry_find_entry(uint64_t hash); /* even of a loop that has gone */

/* All threads' counts and times for one loop. */
struct notes registry_totals(int number);

#endif
