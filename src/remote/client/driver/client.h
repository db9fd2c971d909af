/* Our libcuda.so.1: its objects, and what its files give each other. Each context is a link to a
 * worker of its own. No object is ever freed, so a stale handle is an error and not a crash. */
#ifndef YOKE_REMOTE_CLIENT_DRIVER_CLIENT_H
#define YOKE_REMOTE_CLIENT_DRIVER_CLIENT_H

#include "remote/client/driver/link.h"
#include "remote/client/refusal.h"
#include "remote/wire/ranges.h"

/* Returns the error, if there is one. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        CUresult tried = (call);                                                                   \
        if (tried)                                                                                 \
            return tried;                                                                          \
    } while (0)
#define REQUIRE(condition) TRY((condition) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE)

enum kind { KIND_NONE, KIND_STREAM, KIND_EVENT, KIND_MODULE, KIND_FUNCTION, KIND_BLAS };

/* What CUstream, CUevent, CUmodule and CUfunction point to. */
struct object {
    _Atomic enum kind kind;
    uint32_t handle;
    CUcontext context;
    struct object *next, *next_free;
    unsigned flags;
    int priority;

    /* Of a function. */
    const struct object *module;
    char *name;
    struct signature *signature;
    int parameter_count, parameter_bytes;
};

struct CUctx_st {
    struct link link;
    CUcontext next;
    CUdevice device;
    unsigned flags;
    _Atomic uint64_t id; /* new each time that it opens; 0 while it is closed */

    pthread_mutex_t objects_lock;
    struct object *objects, *free_objects;
    uint32_t handle_count;

    struct ranges memory; /* addresses.c guards it. A variable's owner is its module */
};

/* devices.c */
CUresult check_device(CUdevice device);
const struct gpu *gpu_of(CUdevice device);
CUresult device_connect(CUdevice device, struct link *link);

/* contexts.c */
extern _Atomic(CUcontext) contexts; /* all that there have been */
CUresult current(CUcontext *context);
void contexts_disown(void);

/* objects.c */
CUresult object_new(CUcontext context, enum kind kind, struct object **object);
CUresult object_check(const void *handle, enum kind kind, struct object **object);
void object_forget(struct object *object);
/* Tells the worker too. */
CUresult object_destroy(void *handle, enum kind kind);
void objects_forget_all(CUcontext context);

/* streams.c. A stream with its default forms resolved. */
struct queue {
    CUcontext context;
    uint32_t handle;
};
CUresult queue_of(CUstream stream, struct queue *queue);
CUresult queue_wait(struct queue queue, bool only_asks);
CUresult stream_describe(CUstream stream, CUcontext *context, unsigned *flags, int *priority);
CUresult event_record(CUevent event, CUstream stream);
CUresult event_follow(CUstream stream, CUevent event);

/* addresses.c. Finds device memory; null if there is none. `range` may be null. */
CUcontext device_memory_at(uint64_t address, uint64_t bytes, struct range *range);
bool is_pinned(uint64_t address, struct range *range);
/* Fails if another context, or the host, has any of these addresses. */
bool allocation_add(CUcontext context, uint64_t address, uint64_t bytes);
void allocation_remove(CUcontext context, uint64_t address);
void variable_add(CUcontext context, struct range range);
void variables_remove(CUcontext context, uint32_t module);
void addresses_forget(CUcontext context);
enum pinning { PINNED_BY_US, PINNED_BY_PROGRAM };
bool pinned_add(uint64_t address, uint64_t bytes, enum pinning how);
bool pinned_remove(uint64_t address, enum pinning how);

/* copies.c */
struct place {
    CUmemorytype type;
    uint64_t address, pitch, height;
};
struct box {
    struct place to, from;
    uint64_t width, height, depth;
};
/* `blocks` is for the calls without "Async" in their names. */
CUresult copy_box(struct box box, CUstream stream, bool blocks);
CUresult fill_rows(struct rows rows, uint32_t value, uint32_t value_bytes, CUstream stream);
/* Waits for every download into these bytes of the host. */
CUresult host_settle(uint64_t address, uint64_t bytes);

/* modules.c */
CUresult launch(CUfunction handle, struct launch_request shape, CUstream stream, void **parameters,
                void **extra);

#endif
