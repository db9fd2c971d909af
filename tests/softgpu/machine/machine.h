/* Runs one launch of a translated kernel on the calling thread. */
#ifndef SOFTGPU_MACHINE_MACHINE_H
#define SOFTGPU_MACHINE_MACHINE_H

#include "machine/abi.h"

#include <cuda.h>

struct grid {
    const char *kernel;
    thread_entry *entry;
    struct block block;           /* all but its services and its index */
    const uint32_t *shared_bytes; /* of each static slot */
    int shared_count;
    bool (*is_pinned)(uint64_t address, uint64_t bytes);
    uint64_t seed;
};

/* A fault ends the launch, and is described on standard error. */
CUresult grid_run(const struct grid *grid);

/* One line on standard error, after "softgpu: ". */
void report(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Returns `memory`, from an allocation too small to fail in a healthy process, or aborts. */
void *must(void *memory) __attribute__((returns_nonnull));

#endif
