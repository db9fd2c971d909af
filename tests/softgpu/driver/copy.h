/* One form for every copy: a box of bytes between two places. */
#ifndef SOFTGPU_DRIVER_COPY_H
#define SOFTGPU_DRIVER_COPY_H

#include "driver/driver.h"

struct place {
    CUmemorytype type;
    const void *host;
    CUdeviceptr device;
    size_t x, y, z;
    size_t pitch, height; /* 0 if not given */
    CUcontext context;    /* that must own device memory; null for any */
};

struct copy {
    struct place from, to;
    size_t width, height, depth;
};

/* `blocks` is for the calls without "Async" in their names. */
CUresult copy_start(const struct copy *copy, CUstream stream, bool blocks);
/* `width` counts values, of `value_bytes` each. */
CUresult fill_start(struct place to, uint32_t value, size_t value_bytes, size_t width,
                    size_t height, CUstream stream);

#endif
