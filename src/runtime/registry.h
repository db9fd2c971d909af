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
    double unit_s;           /* one thread's time for a unit of the nest's work */
    bool measured, excluded; /* by YOKE_LOOPS */
    double spent_s;          /* about how long this loop has taken so far */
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
};

/* An entry outlives its loop, which goes when a shared library is unloaded. */
struct entry {
    const struct yoke_loop *loop; /* null once it has gone */
    uint64_t hash;
    char *file;
    int line;
    _Atomic unsigned told;   /* what YOKE_CHECK has said of it; see check.c */
    struct sharing *sharing; /* see share.h; null until it is first shared */
};

/* The calling thread's. Null if the loop cannot run as a kernel. */
struct notes *notes_for(const struct yoke_loop *loop);

/* Loops are numbered from 1. Null past the last. */
struct entry *registry_entry(int number);
const struct yoke_loop *registry_find(uint64_t hash);

/* All threads' counts and times for one loop. */
struct notes registry_totals(int number);

#endif
