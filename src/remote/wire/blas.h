/* The cuBLAS routines that are forwarded. The client's entry points and the worker's calls are both
 * generated from this table, and the compiler checks both against NVIDIA's header. */
#ifndef YOKE_REMOTE_WIRE_BLAS_H
#define YOKE_REMOTE_WIRE_BLAS_H

#include <cublas_v2.h>

/* A shape lists the parameters that follow the handle, as A(KIND, TYPE, NAME). T is the type of an
 * element, and R that of its norm. The kinds:
 *   VALUE    a number or a choice
 *   DEVICE   an address on the device
 *   SCALAR   a pointer to one TYPE, on the host or the device as the handle's pointer mode says
 *   RESULT   the same, but written
 *   UNTYPED  a SCALAR whose type the parameters computeType and Ctype give */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
// clang-format off
#define INT(A, name) A(VALUE, int, name)
#define VECTOR(A, T, x) A(DEVICE, T *, x) INT(A, inc##x)
#define MATRIX(A, T, a, ld) A(DEVICE, T *, a) INT(A, ld)
#define STACK(A, T, a, ld) MATRIX(A, T, a, ld) A(VALUE, long long, stride##a)
#define ANY_MATRIX(A, T, a, ld) A(DEVICE, T *, a) A(VALUE, cudaDataType, a##type) INT(A, ld)
#define ANY_STACK(A, T, a, ld) ANY_MATRIX(A, T, a, ld) A(VALUE, long long, stride##a)
#define TURNED(A, name) A(VALUE, cublasOperation_t, name)
#define UPLO(A) A(VALUE, cublasFillMode_t, uplo)
#define SIDE(A) A(VALUE, cublasSideMode_t, side)
#define TRIANGLE(A) UPLO(A) TURNED(A, trans) A(VALUE, cublasDiagType_t, diag)
#define PRODUCT(A) TURNED(A, transa) TURNED(A, transb) INT(A, m) INT(A, n) INT(A, k)
#define ALPHA(A, T) A(SCALAR, T, alpha)
#define BETA(A, T) A(SCALAR, T, beta)
#define METHOD(A) A(VALUE, cublasComputeType_t, computeType) A(VALUE, cublasGemmAlgo_t, algo)

#define AMAX(X, T, R) INT(X, n) VECTOR(X, const T, x) X(RESULT, int, result)
#define NORM(X, T, R) INT(X, n) VECTOR(X, const T, x) X(RESULT, R, result)
#define AXPY(X, T, R) INT(X, n) ALPHA(X, T) VECTOR(X, const T, x) VECTOR(X, T, y)
#define COPY(X, T, R) INT(X, n) VECTOR(X, const T, x) VECTOR(X, T, y)
#define SWAP(X, T, R) INT(X, n) VECTOR(X, T, x) VECTOR(X, T, y)
#define SCAL(X, T, R) INT(X, n) ALPHA(X, T) VECTOR(X, T, x)
#define DOT(X, T, R) INT(X, n) VECTOR(X, const T, x) VECTOR(X, const T, y) X(RESULT, T, result)
#define ROT(X, T, R) SWAP(X, T, R) X(SCALAR, R, c) X(SCALAR, T, s)
#define TIMES_VECTOR(X, T) \
    ALPHA(X, T) MATRIX(X, const T, A, lda) VECTOR(X, const T, x) BETA(X, T) VECTOR(X, T, y)
#define GEMV(X, T, R) TURNED(X, trans) INT(X, m) INT(X, n) TIMES_VECTOR(X, T)
#define SYMV(X, T, R) UPLO(X) INT(X, n) TIMES_VECTOR(X, T)
#define TRMV(X, T, R) TRIANGLE(X) INT(X, n) MATRIX(X, const T, A, lda) VECTOR(X, T, x)
#define SYR(X, T, R) UPLO(X) INT(X, n) ALPHA(X, T) VECTOR(X, const T, x) MATRIX(X, T, A, lda)
#define GER(X, T, R) INT(X, m) INT(X, n) ALPHA(X, T) \
    VECTOR(X, const T, x) VECTOR(X, const T, y) MATRIX(X, T, A, lda)
#define TIMES_MATRIX(X, T, FORM) \
    ALPHA(X, T) FORM(X, const T, A, lda) FORM(X, const T, B, ldb) BETA(X, T) FORM(X, T, C, ldc)
#define GEMM(X, T, R) PRODUCT(X) TIMES_MATRIX(X, T, MATRIX)
#define GEMM_STRIDED(X, T, R) PRODUCT(X) TIMES_MATRIX(X, T, STACK) INT(X, batchCount)
#define GEMM_BATCHED(X, T, R) PRODUCT(X) ALPHA(X, T) MATRIX(X, const T *const, Aarray, lda) \
    MATRIX(X, const T *const, Barray, ldb) BETA(X, T) MATRIX(X, T *const, Carray, ldc) \
    INT(X, batchCount)
#define SYMM(X, T, R) SIDE(X) UPLO(X) INT(X, m) INT(X, n) TIMES_MATRIX(X, T, MATRIX)
#define SYRK(X, T, R) UPLO(X) TURNED(X, trans) INT(X, n) INT(X, k) ALPHA(X, T) \
    MATRIX(X, const T, A, lda) BETA(X, T) MATRIX(X, T, C, ldc)
#define BY_TRIANGLE(X, T) \
    SIDE(X) TRIANGLE(X) INT(X, m) INT(X, n) ALPHA(X, T) MATRIX(X, const T, A, lda)
#define TRSM(X, T, R) BY_TRIANGLE(X, T) MATRIX(X, T, B, ldb)
#define TRMM(X, T, R) BY_TRIANGLE(X, T) MATRIX(X, const T, B, ldb) MATRIX(X, T, C, ldc)
#define GEAM(X, T, R) TURNED(X, transa) TURNED(X, transb) INT(X, m) INT(X, n) ALPHA(X, T) \
    MATRIX(X, const T, A, lda) BETA(X, T) MATRIX(X, const T, B, ldb) MATRIX(X, T, C, ldc)
#define ANY_PRODUCT(X, FORM) PRODUCT(X) X(UNTYPED, void, alpha) FORM(X, const void, A, lda) \
    FORM(X, const void, B, ldb) X(UNTYPED, void, beta) FORM(X, void, C, ldc)
#define GEMM_EX(X, T, R) ANY_PRODUCT(X, ANY_MATRIX) METHOD(X)
#define GEMM_STRIDED_EX(X, T, R) ANY_PRODUCT(X, ANY_STACK) INT(X, batchCount) METHOD(X)

/* P and p are the type's letter, and N that of its norms. */
#define OF_EVERY_TYPE(X, P, p, N, T, R) \
    X(I##p##amax_v2, AMAX, T, R) X(I##p##amin_v2, AMAX, T, R) X(N##asum_v2, NORM, T, R) \
    X(N##nrm2_v2, NORM, T, R) X(P##axpy_v2, AXPY, T, R) X(P##copy_v2, COPY, T, R) \
    X(P##swap_v2, SWAP, T, R) X(P##scal_v2, SCAL, T, R) X(P##rot_v2, ROT, T, R) \
    X(P##gemv_v2, GEMV, T, R) X(P##symv_v2, SYMV, T, R) X(P##trmv_v2, TRMV, T, R) \
    X(P##trsv_v2, TRMV, T, R) X(P##syr_v2, SYR, T, R) X(P##gemm_v2, GEMM, T, R) \
    X(P##gemmStridedBatched, GEMM_STRIDED, T, R) X(P##gemmBatched, GEMM_BATCHED, T, R) \
    X(P##symm_v2, SYMM, T, R) X(P##syrk_v2, SYRK, T, R) X(P##trsm_v2, TRSM, T, R) \
    X(P##trmm_v2, TRMM, T, R) X(P##geam, GEAM, T, R)
#define OF_REALS(X, P, p, T) \
    OF_EVERY_TYPE(X, P, p, P, T, T) X(P##dot_v2, DOT, T, T) X(P##ger_v2, GER, T, T)
#define OF_COMPLEXES(X, P, p, N, T, R) OF_EVERY_TYPE(X, P, p, N, T, R) \
    X(P##dotu_v2, DOT, T, R) X(P##dotc_v2, DOT, T, R) X(P##geru_v2, GER, T, R) \
    X(P##gerc_v2, GER, T, R)

/* X(NAME, SHAPE, T, R), where the name lacks "cublas". Its order is part of the protocol. */
#define ROUTINES(X) \
    OF_REALS(X, S, s, float) OF_REALS(X, D, d, double) \
    OF_COMPLEXES(X, C, c, Sc, cuComplex, float) OF_COMPLEXES(X, Z, z, Dz, cuDoubleComplex, double) \
    X(GemmEx, GEMM_EX, void, void) X(GemmStridedBatchedEx, GEMM_STRIDED_EX, void, void)
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

#define AS_ROUTINE(name, ...) ROUTINE_##name,
enum routine { ROUTINES(AS_ROUTINE) ROUTINE_COUNT };

#endif
