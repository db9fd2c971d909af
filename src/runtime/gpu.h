/* One GPU as a worker. A thread of its own makes every call to the driver, so that building a
 * kernel or waiting for a copy holds up nothing else.
 *
 * A task's *common* spans, which it only reads and needs much the same of throughout, go to the
 * device first and stay for the launch. The rest travels with *pieces* of the task. Pieces take
 * turns in two slots, each with its own queue and memory, so that one piece's copies overlap the
 * other's kernel, and the data need not fit on the device at once. */
#ifndef YOKE_RUNTIME_GPU_H
#define YOKE_RUNTIME_GPU_H

#include "runtime/inventory.h"
#include "runtime/scratch.h"
#include "runtime/shipment.h"

#include <semaphore.h>
#include <stdatomic.h>

/* A copy of this size runs at the link's full speed, and starts the next stage soon. */
enum { PIECE_BYTES = 8 << 20 };

struct gpu_buffer {
    struct yoke_buffer *handle;
    size_t capacity;
};

struct slot {
    struct gpu_buffer buffers[YOKE_MAX_ARRAYS], sums; /* by span */
    struct scratch staging;                           /* pinned */

    /* The piece in flight; its range is empty if there is none. */
    struct yoke_range range;
    struct footprint footprint;
    struct mirror mirror;
    char *received;
    union yoke_value *partials;
    size_t partial_count;
};

/* Common data that peers may copy, while the launch with this serial lasts. */
struct loan {
    unsigned long serial;
    struct box box;
    struct yoke_peer_place place;
};

struct gpu {
    struct worker worker; /* first, so that a worker is its gpu */
    const struct offer *offer;
    bool has_thread;
    struct gpu *peers[MAX_GPUS];
    int peer_count;
    bool shuns_peers; /* in errands, since a copy has failed */

    /* The order in hand. While `busy`, only the GPU's thread touches what follows. */
    sem_t ordered;
    atomic_bool busy;
    struct errand *errand; /* to run, or else... */
    struct task *task;     /* ...this, or else... */
    const char *source;    /* ...to build, for... */
    struct pairing *building;

    struct yoke_device *device;
    struct yoke_gpu_kernel *built;
    struct gpu_buffer common[YOKE_MAX_ARRAYS]; /* by span */
    struct loan loans[YOKE_MAX_ARRAYS];        /* likewise; peers read them under a lock */
    struct slot slots[YOKE_QUEUES];
    struct gpu_buffer *lodgings; /* by number */
    int lodging_count;
    struct yoke_status status;
};

enum outcome {
    WORKED,
    NO_ROOM,
    UNFIT, /* the data has no bound, or may not be mapped */
    FAULT  /* the device's; `status` says what */
};

/* `device` is its number in this rank's record. */
struct gpu *gpu_new(const struct offer *offer, int device);

/* gpu_task.c: returns false after a FAULT. A task may also stop short for its own reasons. */
bool gpu_run_task(struct gpu *gpu, struct task *task);

/* gpu_errand.c: likewise. */
bool gpu_run_errand(struct gpu *gpu, struct errand *errand);

/* gpu_piece.c. The program's memory is written only when a piece lands, so one that fails can be
 * run again elsewhere. Pieces must land in order. `common` has a bit for each such span. */
enum outcome gpu_send_piece(struct gpu *gpu, struct task *task, uint64_t common, int queue,
                            struct yoke_range range);
enum outcome gpu_land_piece(struct gpu *gpu, struct task *task, int queue);
size_t gpu_groups_for(const struct gpu *gpu, const struct task *task, struct yoke_range range);

/* gpu_common.c */
void gpu_introduce(struct gpu *const *gpus, int count); /* to their peers */
enum outcome gpu_fetch_common(struct gpu *gpu, struct task *task, struct footprint *footprint);
void gpu_release_common(struct gpu *gpu, struct task *task, uint64_t spans);

/* gpu_memory.c. Memory that grows loses its contents. */
bool gpu_reserve(struct gpu *gpu, struct gpu_buffer *buffer, size_t bytes);
char *gpu_reserve_staging(struct gpu *gpu, struct slot *slot, size_t bytes);
void gpu_release(struct gpu *gpu, struct gpu_buffer *buffer);
void gpu_release_slots(struct gpu *gpu);

/* Queues a copy between a box, in the buffer that stands for `window`, and its packed form. */
struct gpu_place {
    struct yoke_buffer *buffer;
    struct window window;
};
bool gpu_copy_box(struct gpu *gpu, int queue, struct gpu_place place, const struct box *box,
                  enum direction direction, char *packed);

#endif
