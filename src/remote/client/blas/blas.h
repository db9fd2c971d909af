/* Our libcublas.so.13. A handle's settings stay here, and go with each call. */
#ifndef YOKE_REMOTE_CLIENT_BLAS_BLAS_H
#define YOKE_REMOTE_CLIENT_BLAS_BLAS_H

#include "remote/client/forward.h"
#include "remote/client/refusal.h"
#include "remote/wire/blas.h"

enum { KNOWN_SHAPES = 64 };

struct cublasContext {
    void *remote;
    cudaStream_t stream;
    cublasPointerMode_t pointer_mode;
    cublasMath_t math_mode;
    _Atomic uint64_t accepted[KNOWN_SHAPES]; /* digests of calls that cuBLAS did not object to */
};

cublasStatus_t status_of(int cuda_error);

#endif
