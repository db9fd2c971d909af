/* cuBLAS's handles and helpers, which need nothing of NVIDIA's library but the handle itself. */
#include "base/status.h"
#include "remote/client/blas/blas.h"

#include <cuda_runtime_api.h>
#include <stdlib.h>

int refuse(const char *what)
{
    say_refusal(what);
    return CUBLAS_STATUS_NOT_SUPPORTED;
}

cublasStatus_t status_of(int cuda_error)
{
    switch (cuda_error) {
    case CUDA_SUCCESS:
        return CUBLAS_STATUS_SUCCESS;
    case CUDA_ERROR_INVALID_VALUE:
        return CUBLAS_STATUS_INVALID_VALUE;
    case CUDA_ERROR_OUT_OF_MEMORY:
        return CUBLAS_STATUS_ALLOC_FAILED;
    case CUDA_ERROR_NOT_SUPPORTED:
        return CUBLAS_STATUS_NOT_SUPPORTED;
    default:
        return CUBLAS_STATUS_EXECUTION_FAILED;
    }
}

EXPORT cublasStatus_t cublasCreate(cublasHandle_t *handle)
{
    void *remote;
    int status = CUBLAS_STATUS_SUCCESS;
    if (!handle)
        return CUBLAS_STATUS_INVALID_VALUE;
    /* Freeing nothing makes the runtime give this thread a context. */
    int error = cudaFree(NULL);
    if (!error &&
        (error = yoke_blas_create(&remote, &status)) == CUDA_ERROR_SHARED_OBJECT_INIT_FAILED)
        say("the GPU server cannot load NVIDIA's libcublas.so.13");
    if (error || status)
        return error ? CUBLAS_STATUS_NOT_INITIALIZED : status;
    if (!(*handle = calloc(1, sizeof **handle))) {
        yoke_blas_destroy(remote);
        return CUBLAS_STATUS_ALLOC_FAILED;
    }
    (*handle)->remote = remote;
    return CUBLAS_STATUS_SUCCESS;
}

EXPORT cublasStatus_t cublasDestroy(cublasHandle_t handle)
{
    if (!handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    CUresult error = yoke_blas_destroy(handle->remote);
    free(handle);
    return status_of(error);
}

#define SETTING(name, is_valid, assignment, ...)                                                   \
    EXPORT cublasStatus_t name(cublasHandle_t handle, __VA_ARGS__)                                 \
    {                                                                                              \
        if (!handle || !(is_valid))                                                                \
            return handle ? CUBLAS_STATUS_INVALID_VALUE : CUBLAS_STATUS_NOT_INITIALIZED;           \
        assignment;                                                                                \
        return CUBLAS_STATUS_SUCCESS;                                                              \
    }

/* Strides count elements. */
#define COPIES(name, direction, width, count, from, from_stride, to, to_stride, ...)               \
    EXPORT cublasStatus_t name(__VA_ARGS__)                                                        \
    {                                                                                              \
        return copy(to, to_stride, from, from_stride, width, count, elemSize, direction, NULL);    \
    }                                                                                              \
    EXPORT cublasStatus_t name##Async(__VA_ARGS__, cudaStream_t stream)                            \
    {                                                                                              \
        return copy(to, to_stride, from, from_stride, width, count, elemSize, direction, &stream); \
    }

static cublasStatus_t copy(void *to, long to_stride, const void *from, long from_stride, long width,
                           long count, long bytes, enum cudaMemcpyKind kind,
                           const cudaStream_t *stream)
{
    if (width < 0 || count < 0 || bytes <= 0 || to_stride <= 0 || from_stride <= 0)
        return CUBLAS_STATUS_INVALID_VALUE;
    cudaError_t error = stream ? cudaMemcpy2DAsync(to, to_stride * bytes, from, from_stride * bytes,
                                                   width * bytes, count, kind, *stream)
                               : cudaMemcpy2D(to, to_stride * bytes, from, from_stride * bytes,
                                              width * bytes, count, kind);
    return error ? CUBLAS_STATUS_MAPPING_ERROR : CUBLAS_STATUS_SUCCESS;
}

// clang-format off
SETTING(cublasSetStream, true, handle->stream = streamId, cudaStream_t streamId)
SETTING(cublasGetStream, streamId, *streamId = handle->stream, cudaStream_t *streamId)
SETTING(cublasSetPointerMode, mode <= CUBLAS_POINTER_MODE_DEVICE, handle->pointer_mode = mode,
        cublasPointerMode_t mode)
SETTING(cublasGetPointerMode, mode, *mode = handle->pointer_mode, cublasPointerMode_t *mode)
SETTING(cublasSetMathMode, true, handle->math_mode = mode, cublasMath_t mode)
SETTING(cublasGetMathMode, mode, *mode = handle->math_mode, cublasMath_t *mode)
SETTING(cublasGetVersion, version, *version = CUBLAS_VERSION, int *version)

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the twins' names differ
COPIES(cublasSetVector, cudaMemcpyHostToDevice, 1, n, x, incx, y, incy,
     int n, int elemSize, const void *x, int incx, void *y, int incy)
COPIES(cublasGetVector, cudaMemcpyDeviceToHost, 1, n, x, incx, y, incy,
     int n, int elemSize, const void *x, int incx, void *y, int incy)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
COPIES(cublasSetMatrix, cudaMemcpyHostToDevice, rows, cols, A, lda, B, ldb,
     int rows, int cols, int elemSize, const void *A, int lda, void *B, int ldb)
COPIES(cublasGetMatrix, cudaMemcpyDeviceToHost, rows, cols, A, lda, B, ldb,
     int rows, int cols, int elemSize, const void *A, int lda, void *B, int ldb)
// clang-format on

EXPORT const char *cublasGetStatusName(cublasStatus_t status)
{
    return error_name(status) ? error_name(status) : "unknown status";
}

EXPORT const char *cublasGetStatusString(cublasStatus_t status)
{
    return cublasGetStatusName(status);
}
