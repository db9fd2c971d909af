/* A device with a memory of its own: one of this rank's GPUs, or another rank with all of its
 * devices. The launch that owns them drives them, and never waits inside one. */
#ifndef YOKE_RUNTIME_WORKER_H
#define YOKE_RUNTIME_WORKER_H

#include "memory/mirror.h"
#include "runtime/launch.h"

enum readiness { NOT_ASKED, NOT_YET, READY, NEVER };

/* One worker and one loop. */
struct pairing {
    enum readiness readiness;
    struct yoke_gpu_kernel *kernel;
    double unit_s; /* its time for a unit of work; 0 until measured */
    struct tally tally;
};

/* One chunk. */
struct task {
    const struct launch *launch;
    struct pairing *pairing;
    const struct spans *spans;
    struct mirror *mirror; /* lasts through the launch */
    unsigned long serial;  /* of the launch, on this rank */
    struct yoke_range range;

    /* The outcome, which covers the first `done` iterations. The rest have written nothing. */
    long done;
    union yoke_value sums[YOKE_MAX_SUMS];
    double busy_s;    /* computing */
    double packing_s; /* of this rank's processor, on its data */
    long bytes;
};

struct worker {
    const struct worker_calls *calls;
    int device;  /* its number in this rank's record; unused for a rank */
    int threads; /* a rank's, for a first guess of its speed; 0 for a GPU */
    double chunk_s, byte_s, packing_byte_s; /* learnt, from these first guesses */
};

struct worker_calls {
    /* Starts to make it ready for a loop, or looks at how that is going. It may put off a slow
     * start unless the loop is `worth_waiting`. Sets the pairing's readiness, and returns whether
     * the worker is ready and free now. */
    bool (*prepare)(struct worker *worker, const struct yoke_loop *loop, struct pairing *pairing,
                    bool worth_waiting);
    void (*start)(struct worker *worker, struct task *task);
    bool (*finished)(struct worker *worker, struct task *task);
};

#endif
