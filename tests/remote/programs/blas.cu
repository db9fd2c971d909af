/* cuBLAS at levels 1, 2 and 3, on small whole numbers, so that every result is exact. */
#include "check.h"

#include <cublas_v2.h>

enum { M = 5, N = 4, K = 3 };

int main()
{
    float a[M * K], b[K * N], c[M * N], one = 1, two = 2, zero = 0, result;
    for (int i = 0; i < M * K; i++)
        a[i] = i % 4 - 1;
    for (int i = 0; i < K * N; i++)
        b[i] = i == 7 ? -20 : i;
    cublasHandle_t blas;
    cudaStream_t stream;
    OK(cublasCreate(&blas));
    OK(cudaStreamCreate(&stream));
    OK(cublasSetStream(blas, stream));
    float *A = on_device<float>(M * K), *B = on_device(K * N, b), *C = on_device<float>(M * N);
    OK(cublasSetMatrix(M, K, sizeof(float), a, M, A, M));
    OK(cudaMemset(C, 0, sizeof c));

    int largest;
    OK(cublasIsamax(blas, K * N, B, 1, &largest));
    EQUAL(largest, 8);
    OK(cublasSdot(blas, 3, A, 2, B, 4, &result));
    EQUAL(result, a[0] * b[0] + a[2] * b[4] + a[4] * b[8]);

    const cublasOperation_t plain = CUBLAS_OP_N;
    EQUAL(cublasSgemm(blas, plain, plain, M, N, K, &one, A, M - 1, B, K, &one, C, M),
          CUBLAS_STATUS_INVALID_VALUE);
    for (int round = 0; round < 3; round++)
        OK(cublasSgemm(blas, plain, plain, M, N, K, round ? &two : &one, A, M, B, K, &one, C, M));
    OK(cublasGemmEx(blas, plain, plain, M, N, K, &two, A, CUDA_R_32F, M, B, CUDA_R_32F, K, &one, C,
                    CUDA_R_32F, M, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    OK(cublasGetVector(M * N, sizeof(float), C, 1, c, 1));
    for (int i = 0; i < M * N; i++) {
        const float *row = a + i % M, *column = b + i / M * K;
        EQUAL(c[i], 7 * (row[0] * column[0] + row[M] * column[1] + row[2 * M] * column[2]));
    }

    OK(cublasSgemv(blas, plain, M, K, &one, A, M, B, 1, &zero, C, 1));
    OK(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
    OK(cublasSaxpy(blas, M, on_device(1, &two), A, 1, C, 1));
    OK(cublasSdot(blas, 1, B + 3, 1, B + 5, 1, C + M));
    for (int i = 0; i < M; i++)
        EQUAL(fetched(C + i), a[i] * b[0] + a[i + M] * b[1] + a[i + 2 * M] * b[2] + 2 * a[i]);
    EQUAL(fetched(C + M), 15);
    OK(cublasDestroy(blas));
    return right();
}
