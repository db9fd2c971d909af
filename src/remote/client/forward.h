/* What our libcuda offers our libcublas, beyond CUDA's API. */
#ifndef YOKE_REMOTE_CLIENT_FORWARD_H
#define YOKE_REMOTE_CLIENT_FORWARD_H

#include "remote/wire/protocol.h"

#include <cuda.h>

struct blas_order {
    CUstream stream;
    struct blas_call call; /* but for its handle and its stream */
    struct blas_argument arguments[MOST_BLAS_ARGUMENTS];
    int count;
    bool awaits_answer;
    struct reply answer;
};

/* The handle belongs to the current context. `status` is cuBLAS's. */
CUresult yoke_blas_create(void **handle, int *status);
CUresult yoke_blas_destroy(void *handle);
CUresult yoke_blas_run(void *handle, struct blas_order *order);

#endif
