/* One GPU as a worker. A thread of its own makes every call to the driver, so that building a
 * kernel or waiting for a copy holds up nothing else. */
#ifndef YOKE_RUNTIME_GPU_H
#define YOKE_RUNTIME_GPU_H

#include "runtime/inventory.h"
#include "runtime/shipment.h"

#include <semaphore.h>
#include <stdatomic.h>

struct gpu_buffer {
    struct yoke_buffer *handle;
    size_t capacity;
};

struct gpu {
    struct worker worker; /* first, so that a worker is its gpu */
    const struct offer *offer;
    bool has_thread;

    /* The order in hand. While `busy`, only the GPU's thread touches what follows. */
    sem_t ordered;
    atomic_bool busy;
    struct task *task;  /* to run, or else... */
    const char *source; /* ...to build, for... */
    struct pairing *building;

    bool dropped;
    struct yoke_device *device;
    struct yoke_gpu_kernel *built;
    struct gpu_buffer buffers[YOKE_MAX_ARRAYS], sums; /* by span */
    struct scratch sent, received;
    struct yoke_status status;
};

/* `device` is its number in this rank's record. */
struct gpu *gpu_new(const struct offer *offer, int device);
void gpu_settle(struct gpu *gpu);
void gpu_retire(struct gpu *gpu); /* it takes no more work */

/* gpu_task.c. Returns false, with `status` set, if the device is at fault; a task can also fail
 * for its own reasons. */
bool gpu_run_task(struct gpu *gpu, struct task *task);

/* A detached thread that takes none of the program's signals. */
bool start_quiet_thread(void *(*function)(void *), void *argument);

#endif
