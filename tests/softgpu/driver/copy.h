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
CUresult fill_start(CUdeviceptr address, unsigned char value, size_t bytes, CUstream stream);

#endif
