/* The driver's objects, and what its files give each other.
 * One lock guards them all. Every call holds it, except while queued work or the compiler runs. */
#ifndef SOFTGPU_DRIVER_DRIVER_H
#define SOFTGPU_DRIVER_DRIVER_H

#include "base/common.h"
#include "machine/machine.h"
#include "translate/translate.h"

#include <pthread.h>

enum { MOST_DEVICES = 16, MOST_INJECTIONS = 16 };

/* The limits of compute capability 9.0. */
enum {
    MOST_BLOCK_THREADS = 1024,
    MOST_BLOCK_DEPTH = 64,
    MOST_GRID_WIDTH = INT32_MAX,
    MOST_GRID_HEIGHT = 65535,
    MOST_BLOCK_SHARED_BYTES = 48 << 10,
    MOST_PITCH = INT32_MAX,
};

/* A device's primary context, which is the only kind. */
struct CUctx_st {
    int device, retained;
    CUresult fault; /* sticky */
    uint32_t peers; /* a bit for each device whose memory its kernels may use */
    size_t used_bytes;
    bool busy; /* a thread is running its work */
    CUstream legacy;
    size_t limits[CU_LIMIT_MALLOC_HEAP_SIZE + 1]; /* kept, but not enforced */
};

/* A point in a stream: after its first `count` pieces of work. */
struct mark {
    CUstream stream;
    uint64_t count;
};

struct marks {
    struct mark *items;
    int count;
};

/* It opens one block of malloc's memory, which the queue frees. */
struct work {
    struct work *next;
    CUresult (*run)(struct work *work); /* null for an event's record or wait */
    struct marks after;
    const void *uses[2]; /* the allocations that a copy reads and writes */
};

/* Streams are never freed, since marks outlive them. */
struct CUstream_st {
    CUstream next;
    CUcontext context;
    int id;
    bool blocking, destroyed;
    struct work *first, *last;
    uint64_t queued, done;
    uint64_t polled; /* the furthest point that a query has asked about */
    uint64_t needed; /* how far the wait in hand needs it to run */
};

struct CUfunc_st {
    CUmodule module;
    const struct function *function;
    thread_entry *entry;
};

struct CUmod_st {
    CUmodule next;
    CUcontext context;
    struct arena arena;
    struct translation translation;
    void *library;
    uint64_t *globals;
    LIST(struct CUfunc_st) kernels;
};

struct injection {
    char name[64];
    uint64_t first, calls;
    CUresult error;
};

struct options {
    bool valid;
    int device_count, physical[MOST_DEVICES]; /* of the visible devices */
    size_t memory_bytes;
    uint64_t seed;
    bool peer_access;
    int log; /* a file, or -1 */
    struct injection injections[MOST_INJECTIONS];
    int injection_count;
};

extern pthread_mutex_t driver_lock;
extern struct options options;

/* call.c. Every exported function opens with ENTER and returns through `leave`. */
enum need { NEEDS_NOTHING, NEEDS_INIT, NEEDS_CONTEXT };
#define ENTER(need)                                                                                \
    do {                                                                                           \
        CUresult refused = enter(__func__, need);                                                  \
        if (refused)                                                                               \
            return leave(refused);                                                                 \
    } while (0)
CUresult enter(const char *symbol, enum need need);
CUresult leave(CUresult result);
/* Adds a field to the call's line in the log. */
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));
void note_device(int device);
/* Says on standard error what the caller did wrong. */
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define MISUSE(error, ...) (complain(__VA_ARGS__), error)

/* options.c */
void options_read(void);
void device_uuid(int physical, CUuuid *uuid);

/* errors.c. Returns CUDA_SUCCESS for an unknown name. */
CUresult error_named(const char *name);

/* context.c */
CUcontext context_current(void);
bool context_is_live(CUcontext context);
CUresult check_device(CUdevice device);

/* memory.c */
extern struct region regions[REGION_COUNT];
enum allocation_kind { ALLOCATION_OF_CALLER, ALLOCATION_GLOBAL, ALLOCATION_CONSTANT };
/* Returns null if the device is full. */
struct region *region_create(CUcontext context, size_t bytes, enum allocation_kind kind);
void region_free(struct region *region);
struct region *region_at(uint64_t address);
CUcontext region_context(const struct region *region);
void regions_free_all(CUcontext context);

/* pinned.c */
struct pinned {
    struct pinned *next;
    CUcontext context;
    char *start;
    size_t bytes;
};
struct pinned *pinned_at(uint64_t address);
/* For a running kernel: it takes the lock. */
bool pinned_covers(uint64_t address, uint64_t bytes);
void pinned_free_all(CUcontext context);

/* queue.c */
extern CUstream streams;
void marks_add(struct marks *marks, struct mark mark);
struct mark stream_end(CUstream stream);
bool mark_is_reached(struct mark mark);
/* Adds what the legacy default stream's rules put ahead of new work in `stream`. */
void marks_add_implicit(struct marks *marks, CUstream stream);
struct mark queue_add(CUstream stream, struct work *work);
/* These two free the marks. */
void queue_finish(struct marks *marks);
bool queue_poll(struct marks *marks);
CUresult queue_finish_mark(struct mark mark);
/* Finishes the work of the devices in a mask, and any copy that uses `allocation`. */
void queue_drain(uint32_t devices, const void *allocation);

/* stream.c */
CUstream stream_create(CUcontext context, bool blocking);
/* Turns a default stream's handle into the stream, and checks any other. */
CUresult stream_resolve(CUstream *stream);
CUresult stream_finish(CUstream stream);

/* event.c */
void events_stamp(struct mark reached);
void events_free_all(CUcontext context);

/* module.c */
bool function_is_live(CUfunction function);
void modules_free_all(CUcontext context);

/* image.c. `bytes` is SIZE_MAX if only the image itself can tell. */
CUresult image_find_ptx(struct arena *arena, const char *image, size_t bytes, const char **ptx);

/* native.c. Compiles C, or finds it compiled, and loads it. Returns null, having said why. */
void *native_load(struct arena *arena, const char *source);

#endif
