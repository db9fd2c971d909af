/* The table of functions that a GPU plug-in exports as `yoke_backend`.
 *
 * The runtime gives each device a thread of its own, and makes every call on a device from that
 * thread. Calls return when their work is done. */
#ifndef YOKE_BACKEND_H
#define YOKE_BACKEND_H

#include <stdbool.h>
#include <stddef.h>
#include <yoke/loop.h>
#include <yoke/status.h>

enum { YOKE_BACKEND_ABI = 1 };

/* Threads per block. It is fixed, since some drivers rebuild a kernel for each new size. */
enum { YOKE_GROUP_SIZE = 128 };

struct yoke_device_info {
    char name[128];
    char unusable[160];     /* why it can run nothing; empty if it can */
    unsigned char uuid[16]; /* equal when two plug-ins see one card; zeros if unknown */
    unsigned long memory_bytes;
    unsigned offers; /* YOKE_NEEDS_* */
    int units;       /* multiprocessors or cores */
    bool is_cpu;
};

struct yoke_device;
struct yoke_buffer;
struct yoke_gpu_kernel;

/* `rows` runs of `width` bytes: `pitch` apart in the buffer, and back to back on the host. */
struct yoke_rows {
    size_t offset, width, rows, pitch;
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
    bool (*upload)(struct yoke_device *device, struct yoke_buffer *buffer,
                   const struct yoke_rows *rows, const void *from, struct yoke_status *status);
    bool (*download)(struct yoke_device *device, struct yoke_buffer *buffer,
                     const struct yoke_rows *rows, void *to, struct yoke_status *status);
    bool (*launch)(struct yoke_device *device, struct yoke_gpu_kernel *kernel,
                   const struct yoke_gpu_call *call, struct yoke_status *status);
};

#endif
