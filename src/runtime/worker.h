/* A device with a memory of its own: one of this rank's GPUs, or another rank with all of its
 * devices. The launch that owns them drives them, and never waits inside one. */
#ifndef YOKE_RUNTIME_WORKER_H
#define YOKE_RUNTIME_WORKER_H

#include "memory/mirror.h"
#include "runtime/launch.h"
#include "schedule/lesson.h"

#include <stdatomic.h>

enum readiness { NOT_ASKED, NOT_YET, READY, NEVER };

/* One worker and one loop. */
struct pairing {
    enum readiness readiness;
    struct yoke_gpu_kernel *kernel;
    struct speed speed;
    bool has_recalled; /* it has looked for its speed in an earlier run's model */
    struct tally tally;
};

/* One of a worker's buffers that outlive a launch. All workers number them alike. */
struct lodging {
    int number;
    struct window window;
};

/* The spans of a launch that are in such buffers already, and so do not travel with its tasks. */
struct stays {
    uint64_t spans;
    struct lodging of_span[YOKE_MAX_ARRAYS];
};

/* In a time step every device waits for every other, so none sleeps for this long. */
#define STEP_PATIENCE_S 0.02

enum chore_kind { CHORE_RESERVE, CHORE_RELEASE, CHORE_SEND, CHORE_RECEIVE };

struct chore {
    enum chore_kind kind;
    int other; /* end of a copy: 0 for home, or 1 + a worker's number, which for a rank is its own
                */
    struct lodging lodging;
    struct interval bytes; /* to copy, by their addresses at home */
};

/* What a worker is to do between launches. What it sends home goes through `land`. */
struct errand {
    struct chore *chores;
    int count, capacity;
    void (*land)(struct interval bytes, const char *packed);
    bool failed; /* it had no room, or could not copy */
};

/* One chunk. */
struct task {
    const struct launch *launch;
    struct pairing *pairing;
    const struct spans *spans;
    const struct stays *stays; /* or null */
    struct mirror *mirror;     /* lasts through the launch */
    unsigned long serial;      /* of the launch, on this rank */
    struct yoke_range range;
    bool is_sending; /* its data moves only while `finished` is called */

    /* The outcome, which covers the first `done` iterations. The rest have written nothing. */
    long done;
    union yoke_value sums[YOKE_MAX_SUMS];
    double busy_s;     /* computing */
    double packing_s;  /* of this rank's processor, on its data */
    double handling_s; /* likewise of another rank's; 0 if it does not tell */
    long bytes;
};

struct worker {
    const struct worker_calls *calls;
    int device;  /* its number in this rank's record; unused for a rank */
    int threads; /* a rank's, for a first guess of its speed; 0 for a GPU */
    double chunk_s, byte_s, packing_byte_s; /* learnt, from these first guesses */
    atomic_bool lost;                       /* it has failed, and gets no more tasks */
    uint64_t identity;                      /* the same for the same device in another run */
    struct mirror mirror;                   /* of the launch in hand */
    bool takes_ahead; /* a second task may start once the first is no longer sending */
    bool has_learnt;  /* its costs are more than guesses */
};

struct worker_calls {
    /* Starts to make it ready for a loop, or looks at how that is going. It may put off a slow
     * start unless the loop is `worth_waiting`. Sets the pairing's readiness, and returns whether
     * the worker is ready and free now. */
    bool (*prepare)(struct worker *worker, const struct yoke_loop *loop, struct pairing *pairing,
                    bool worth_waiting);

    /* Tasks finish in order, and only the oldest is asked about. */
    void (*start)(struct worker *worker, struct task *task);
    bool (*finished)(struct worker *worker, struct task *task);

    /* Whether it can take bytes straight from another worker. A rank must be sent them. */
    bool (*reaches)(const struct worker *worker, const struct worker *from);

    /* The first waits until the worker is free. */
    void (*start_errand)(struct worker *worker, struct errand *errand);
    bool (*finished_errand)(struct worker *worker, struct errand *errand);
};

/* Workers are numbered ranks first, then GPUs, whose count may grow once. */
int worker_count(void);
struct worker *worker_at(int index);

#endif
