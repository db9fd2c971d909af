/* The table of functions that a GPU plug-in exports as `yoke_backend`.
 *
 * The runtime gives each device a thread of its own, and makes every call on a device from that
 * thread. Copies and launches go into one of its queues, and may still be under way when the call
 * returns. A queue keeps its order; different queues may run side by side. */
#ifndef YOKE_BACKEND_H
#define YOKE_BACKEND_H

#include <stdbool.h>
#include <stddef.h>
#include <yoke/loop.h>
#include <yoke/status.h>

enum { YOKE_BACKEND_ABI = 1 };

/* Threads per block. It is fixed, since some drivers rebuild a kernel for each new size. */
enum { YOKE_GROUP_SIZE = 128 };

enum { YOKE_QUEUES = 2 };

struct yoke_device_info {
    char name[128];
    char unusable[160];     /* why it can run nothing; empty if it can */
    unsigned char uuid[16]; /* equal when two plug-ins see one card; zeros if unknown */
    unsigned long memory_bytes;
    unsigned long peers; /* bit N: it can copy straight from device N of its kind */
    unsigned offers;     /* YOKE_NEEDS_* */
    int units;           /* multiprocessors or cores */
    bool is_cpu;
};

struct yoke_device;
struct yoke_buffer;
struct yoke_gpu_kernel;

/* `slices` times `rows` runs of `width` bytes. In the buffer, rows are `pitch` apart and slices
 * `slice_rows` pitches; on the host all lie back to back, in memory from `pin`. */
struct yoke_rows {
    size_t offset, width, rows, pitch, slices, slice_rows;
};

/* A place in another device's memory. */
struct yoke_peer_place {
    struct yoke_device *device;
    struct yoke_buffer *buffer;
    size_t offset;
};

/* A kernel's parameters are, in order: for each array a pointer and a signed 64-bit offset from
 * it; one 64-bit word for each of `words`; and a pointer to `groups` rows of partial sums. */
struct yoke_gpu_call {
    struct yoke_buffer *const *buffers; /* null for an array that this call never touches */
    const long *offsets;
    int array_count;
    const union yoke_value *words;
    int word_count;
    struct yoke_buffer *sums; /* null if the loop has no reduction */
    size_t groups;
};

struct yoke_backend {
    int abi;
    const char *name;
    enum yoke_language language;

    /* Describes up to `capacity` devices and returns how many. With none, `status` says why.
     * Without `cpus_too` it need not look for devices that are CPUs. */
    int (*discover)(struct yoke_device_info *devices, int capacity, bool cpus_too,
                    struct yoke_status *status);

    /* Those that return a pointer return null on failure. Devices and kernels last until exit. */
    struct yoke_device *(*open)(int index, struct yoke_status *status);
    struct yoke_gpu_kernel *(*build)(struct yoke_device *device, const char *source,
                                     struct yoke_status *status);
    struct yoke_buffer *(*allocate)(struct yoke_device *device, size_t bytes,
                                    struct yoke_status *status);
    void (*release)(struct yoke_device *device, struct yoke_buffer *buffer);
    /* Host memory that the device copies to and from by itself. */
    void *(*pin)(struct yoke_device *device, size_t bytes, struct yoke_status *status);
    void (*unpin)(struct yoke_device *device, void *memory);

    bool (*upload)(struct yoke_device *device, int queue, struct yoke_buffer *buffer,
                   const struct yoke_rows *rows, const void *from, struct yoke_status *status);
    bool (*download)(struct yoke_device *device, int queue, struct yoke_buffer *buffer,
                     const struct yoke_rows *rows, void *to, struct yoke_status *status);
    /* Null if no device has peers. */
    bool (*copy_peer)(struct yoke_device *device, int queue, struct yoke_buffer *buffer,
                      size_t offset, const struct yoke_peer_place *from, size_t bytes,
                      struct yoke_status *status);
    bool (*launch)(struct yoke_device *device, int queue, struct yoke_gpu_kernel *kernel,
                   const struct yoke_gpu_call *call, struct yoke_status *status);

    /* Waits until the queue is empty, and adds the time that its kernels took to `kernel_s`. */
    bool (*wait)(struct yoke_device *device, int queue, double *kernel_s,
                 struct yoke_status *status);
};

#endif
