/* A stand-in for a few routines of NVIDIA's cuBLAS, which cannot run on the software GPU. It
 * fetches its operands in the handle's stream, computes on the host, and sends the result back. */
#include "base/common.h"

#include <cublas_v2.h>
#include <cuda.h>
#include <math.h>
#include <stdlib.h>

struct cublasContext {
    CUstream stream;
    cublasPointerMode_t pointer_mode;
    bool has_failed;
};

EXPORT cublasStatus_t cublasCreate(cublasHandle_t *handle)
{
    return (*handle = calloc(1, sizeof **handle)) ? CUBLAS_STATUS_SUCCESS
                                                  : CUBLAS_STATUS_ALLOC_FAILED;
}

EXPORT cublasStatus_t cublasDestroy(cublasHandle_t handle)
{
    free(handle);
    return CUBLAS_STATUS_SUCCESS;
}

EXPORT cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t streamId)
{
    handle->stream = streamId;
    return CUBLAS_STATUS_SUCCESS;
}

EXPORT cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode)
{
    handle->pointer_mode = mode;
    return CUBLAS_STATUS_SUCCESS;
}

EXPORT cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode)
{
    (void)handle;
    return mode == CUBLAS_DEFAULT_MATH ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_SUPPORTED;
}

static float get(cublasHandle_t handle, const float *on_device)
{
    float value = 0;
    handle->has_failed |=
        cuMemcpyDtoHAsync(&value, (uintptr_t)on_device, sizeof value, handle->stream) != 0;
    return value;
}

static void set(cublasHandle_t handle, void *on_device, const void *word)
{
    handle->has_failed |= cuMemcpyHtoDAsync((uintptr_t)on_device, word, 4, handle->stream) != 0;
}

static float scalar(cublasHandle_t handle, const float *pointer)
{
    return handle->pointer_mode == CUBLAS_POINTER_MODE_HOST ? *pointer : get(handle, pointer);
}

static cublasStatus_t outcome(cublasHandle_t handle)
{
    return handle->has_failed ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t give(cublasHandle_t handle, void *result, const void *word)
{
    if (handle->pointer_mode == CUBLAS_POINTER_MODE_HOST)
        memcpy(result, word, 4);
    else
        set(handle, result, word);
    return outcome(handle);
}

EXPORT cublasStatus_t cublasSaxpy(cublasHandle_t handle, int n, const float *alpha, const float *x,
                                  int incx, float *y, int incy)
{
    for (float factor = scalar(handle, alpha); n > 0; n--, x += incx, y += incy)
        set(handle, y, &(float){factor * get(handle, x) + get(handle, y)});
    return outcome(handle);
}

static float dot(cublasHandle_t handle, int n, const float *x, int incx, const float *y, int incy)
{
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += get(handle, x + i * incx) * get(handle, y + i * incy);
    return sum;
}

EXPORT cublasStatus_t cublasSdot(cublasHandle_t handle, int n, const float *x, int incx,
                                 const float *y, int incy, float *result)
{
    return give(handle, result, &(float){dot(handle, n, x, incx, y, incy)});
}

EXPORT cublasStatus_t cublasIsamax(cublasHandle_t handle, int n, const float *x, int incx,
                                   int *result)
{
    int best = 0;
    for (int i = 1; i < n; i++)
        if (fabsf(get(handle, x + i * incx)) > fabsf(get(handle, x + best * incx)))
            best = i;
    return give(handle, result, &(int){n > 0 ? best + 1 : 0});
}

EXPORT cublasStatus_t cublasSgemm(cublasHandle_t handle, cublasOperation_t transa,
                                  cublasOperation_t transb, int m, int n, int k, const float *alpha,
                                  const float *A, int lda, const float *B, int ldb,
                                  const float *beta, float *C, int ldc)
{
    if (m < 0 || n < 0 || k < 0 || lda < (transa ? k : m) || ldb < (transb ? n : k) || ldc < m)
        return CUBLAS_STATUS_INVALID_VALUE;
    for (int i = 0; i < m; i++) {
        for (int j = 0; j < n; j++) {
            float sum = dot(handle, k, transa ? A + i * lda : A + i, transa ? 1 : lda,
                            transb ? B + j : B + j * ldb, transb ? ldb : 1);
            float *c = C + i + j * ldc;
            set(handle, c,
                &(float){scalar(handle, alpha) * sum + scalar(handle, beta) * get(handle, c)});
        }
    }
    return outcome(handle);
}

/* The vectors are matrices of one row. */
EXPORT cublasStatus_t cublasSgemv(cublasHandle_t handle, cublasOperation_t trans, int m, int n,
                                  const float *alpha, const float *A, int lda, const float *x,
                                  int incx, const float *beta, float *y, int incy)
{
    return cublasSgemm(handle, CUBLAS_OP_N, trans ? CUBLAS_OP_N : CUBLAS_OP_T, 1, trans ? n : m,
                       trans ? m : n, alpha, x, incx, A, lda, beta, y, incy);
}

EXPORT cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t transa,
                                   cublasOperation_t transb, int m, int n, int k, const void *alpha,
                                   const void *A, cudaDataType Atype, int lda, const void *B,
                                   cudaDataType Btype, int ldb, const void *beta, void *C,
                                   cudaDataType Ctype, int ldc, cublasComputeType_t computeType,
                                   cublasGemmAlgo_t algo)
{
    if (Atype != CUDA_R_32F || Btype != CUDA_R_32F || Ctype != CUDA_R_32F ||
        computeType != CUBLAS_COMPUTE_32F || algo != CUBLAS_GEMM_DEFAULT)
        return CUBLAS_STATUS_NOT_SUPPORTED;
    return cublasSgemm(handle, transa, transb, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc);
}
