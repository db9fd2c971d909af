/* The entry points of wire/blas.h's routines.
 *
 * cuBLAS judges a call by its sizes and choices. So the first call of each shape awaits its
 * verdict, and later ones are posted, unless they have a result for the host. */
#include "remote/client/blas/blas.h"

struct draft {
    struct blas_order order;
    uint64_t digest;
    bool lacks_pointer;
    void *result;
    size_t result_bytes;
};

static void put(struct draft *draft, const void *bytes, size_t count)
{
    memcpy(draft->order.arguments[draft->order.count++].bytes, bytes, count);
}

static void put_value(struct draft *draft, int64_t value, const void *bytes, size_t count)
{
    draft->digest ^= value;
    draft->digest = next_random(&draft->digest);
    put(draft, bytes, count);
}

static void put_scalar(struct draft *draft, const void *scalar, size_t bytes)
{
    draft->lacks_pointer |= !scalar;
    if (draft->order.call.pointer_mode == CUBLAS_POINTER_MODE_HOST && scalar)
        put(draft, scalar, bytes);
    else
        put(draft, (const void *)&scalar, sizeof scalar);
}

static void put_result(struct draft *draft, void *result, size_t bytes)
{
    put_scalar(draft, result, 0);
    if (draft->order.call.pointer_mode == CUBLAS_POINTER_MODE_HOST) {
        draft->result = result;
        draft->result_bytes = bytes;
    }
}

static size_t scalar_bytes(cublasComputeType_t compute, cudaDataType result)
{
    bool is_half = compute == CUBLAS_COMPUTE_16F || compute == CUBLAS_COMPUTE_16F_PEDANTIC;
    bool is_double = compute == CUBLAS_COMPUTE_64F || compute == CUBLAS_COMPUTE_64F_PEDANTIC;
    bool is_complex = result == CUDA_C_32F || result == CUDA_C_64F;
    return (is_half ? 2UL : is_double ? 8UL : 4UL) * (is_complex ? 2 : 1);
}

static void begin(struct draft *draft, cublasHandle_t handle, enum routine routine)
{
    *draft = (struct draft){.order = {.stream = handle->stream,
                                      .call = {.routine = routine,
                                               .pointer_mode = handle->pointer_mode,
                                               .math_mode = handle->math_mode}},
                            .digest = (uint64_t)handle->math_mode << 48 | (uint64_t)routine << 32};
}

static cublasStatus_t finish(struct draft *draft, cublasHandle_t handle)
{
    struct blas_order *order = &draft->order;
    _Atomic uint64_t *accepted = &handle->accepted[draft->digest % KNOWN_SHAPES];
    if (draft->lacks_pointer)
        return CUBLAS_STATUS_INVALID_VALUE;
    order->awaits_answer = draft->result || *accepted != draft->digest;
    CUresult error = yoke_blas_run(handle->remote, order);
    if (error || order->answer.blas_status)
        return error ? status_of(error) : (cublasStatus_t)order->answer.blas_status;
    *accepted = draft->digest;
    if (draft->result)
        memcpy(draft->result, order->answer.values, draft->result_bytes);
    return CUBLAS_STATUS_SUCCESS;
}

// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-sizeof-expression)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#define DECLARE(kind, type, name) , DECLARE_##kind(type) name
#define DECLARE_VALUE(type) type
#define DECLARE_DEVICE(type) type
#define DECLARE_SCALAR(type) const type *
#define DECLARE_UNTYPED(type) const type *
#define DECLARE_RESULT(type) type *

#define PUT(kind, type, name) PUT_##kind(name);
#define PUT_VALUE(name) put_value(&draft, name, &name, sizeof name)
#define PUT_DEVICE(name) put(&draft, (const void *)&name, sizeof name)
#define PUT_SCALAR(name) put_scalar(&draft, name, sizeof *name)
#define PUT_UNTYPED(name) put_scalar(&draft, name, scalar_bytes(computeType, Ctype))
#define PUT_RESULT(name) put_result(&draft, name, sizeof *name)

#define AS_ENTRY(name, shape, T, R)                                                                \
    EXPORT cublasStatus_t cublas##name(cublasHandle_t handle shape(DECLARE, T, R))                 \
    {                                                                                              \
        struct draft draft;                                                                        \
        if (!handle)                                                                               \
            return CUBLAS_STATUS_NOT_INITIALIZED;                                                  \
        begin(&draft, handle, ROUTINE_##name);                                                     \
        shape(PUT, T, R) return finish(&draft, handle);                                            \
    }
ROUTINES(AS_ENTRY)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
// NOLINTEND(bugprone-macro-parentheses, bugprone-sizeof-expression)
