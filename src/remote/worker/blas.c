/* Calls NVIDIA's cuBLAS, which is loaded when a client first wants it. */
#include "remote/wire/blas.h"

#include "remote/worker/worker.h"

#include <dlfcn.h>

#define HELPERS(X)                                                                                 \
    X(cublasCreate) X(cublasDestroy) X(cublasSetStream) X(cublasSetPointerMode) X(cublasSetMathMode)
#define SYMBOL(name) {LIBRARY_NAME(name), (void *)&blas.name},

static const char *const FILES[] = {"libcublas.so.13", CUDA_ROOT "/lib64/libcublas.so.13", NULL};

static struct {
    HELPERS(LIBRARY_POINTER)
} blas;
static void *library;

struct arguments {
    struct blas_argument items[MOST_BLAS_ARGUMENTS];
    int next;
    bool scalars_on_host;
    struct blas_argument *result; /* on the host */
};

static void take_value(struct arguments *arguments, void *value, size_t bytes)
{
    memcpy(value, arguments->items[arguments->next++].bytes, bytes);
}

static void *take_scalar(struct arguments *arguments, bool is_result)
{
    struct blas_argument *item = &arguments->items[arguments->next++];
    void *address = item->bytes;
    if (!arguments->scalars_on_host)
        memcpy((void *)&address, item->bytes, sizeof address);
    else if (is_result)
        arguments->result = item;
    return address;
}

// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-sizeof-expression)
#define TAKE(kind, type, name) TAKE_##kind(type, name)
#define TAKE_VALUE(type, name)                                                                     \
    type name;                                                                                     \
    take_value(arguments, (void *)&name, sizeof name);
#define TAKE_DEVICE TAKE_VALUE
#define TAKE_SCALAR(type, name) const type *name = take_scalar(arguments, false);
#define TAKE_UNTYPED TAKE_SCALAR
#define TAKE_RESULT(type, name) type *name = take_scalar(arguments, true);
#define PASS(kind, type, name) , name
#define AS_CALLER(name, shape, T, R)                                                               \
    static cublasStatus_t call_##name(void *symbol, void *handle, struct arguments *arguments)     \
    {                                                                                              \
        shape(TAKE, T, R) return ((__typeof__(cublas##name) *)symbol)(handle shape(PASS, T, R));   \
    }
ROUTINES(AS_CALLER)

#define AS_NAME(kind, type, name) #name,
#define AS_FORM(name, shape, T, R)                                                                 \
    {"cublas" #name, call_##name, (const char *const[]){shape(AS_NAME, T, R) NULL}},
// NOLINTEND(bugprone-macro-parentheses, bugprone-sizeof-expression)
static const struct form {
    const char *symbol;
    cublasStatus_t (*call)(void *symbol, void *handle, struct arguments *arguments);
    const char *const *parameters;
} FORMS[] = {ROUTINES(AS_FORM)};

static bool load(void)
{
    static const struct library_symbol SYMBOLS[] = {HELPERS(SYMBOL)};
    struct yoke_status status;
    if (!library && !library_load(FILES, false, SYMBOLS, COUNT(SYMBOLS), &status)) {
        say("a client wants cuBLAS: %s", status.message);
        return false;
    }
    for (int i = 0; FILES[i] && !library; i++)
        library = dlopen(FILES[i], RTLD_NOW | RTLD_NOLOAD);
    return library;
}

SERVE(blas_create)
{
    struct object *object = object_new(request->handle);
    cublasHandle_t handle;
    if (!object)
        return CUDA_ERROR_INVALID_HANDLE;
    turn_leave();
    if (!load())
        return CUDA_ERROR_SHARED_OBJECT_INIT_FAILED;
    if (!(exchange->answer.blas_status = blas.cublasCreate(&handle)))
        *object = (struct object){.kind = KIND_BLAS, .real = handle};
    return CUDA_SUCCESS;
}

void blas_destroy(void *handle)
{
    blas.cublasDestroy(handle);
}

/* Returns 0 if the count of the arguments is wrong. */
static double size_of(const struct form *form, const struct arguments *arguments, uint32_t bytes)
{
    double size = 1;
    uint32_t count = 0;
    for (; form->parameters[count]; count++) {
        int dimension;
        memcpy(&dimension, arguments->items[count].bytes, sizeof dimension);
        if (is_one_of(form->parameters[count], "m n k batchCount"))
            size *= MAX(dimension, 1);
    }
    return count * sizeof *arguments->items == bytes ? size : 0;
}

static CUresult run(const struct blas_call *call, struct exchange *exchange)
{
    static void *symbols[ROUTINE_COUNT];
    static struct cost costs[ROUTINE_COUNT];
    const struct object *object = object_find(call->handle, KIND_BLAS);
    CUstream stream;
    if (!object || !stream_find(call->stream, &stream))
        return CUDA_ERROR_INVALID_HANDLE;
    struct arguments arguments = {.scalars_on_host =
                                      call->pointer_mode == CUBLAS_POINTER_MODE_HOST};
    memcpy(arguments.items, exchange->bytes, exchange->count);
    const struct form *form = call->routine < ROUTINE_COUNT ? &FORMS[call->routine] : NULL;
    double size = form ? size_of(form, &arguments, exchange->count) : 0;
    if (!form || size <= 0 || call->pointer_mode > CUBLAS_POINTER_MODE_DEVICE)
        return CUDA_ERROR_INVALID_VALUE;
    void **symbol = &symbols[call->routine];
    if (!*symbol && !(*symbol = dlsym(library, form->symbol)))
        return CUDA_ERROR_NOT_SUPPORTED;
    int32_t *status = &exchange->answer.blas_status;
    if ((*status = blas.cublasSetStream(object->real, stream)) ||
        (*status = blas.cublasSetPointerMode(object->real, call->pointer_mode)) ||
        (*status = blas.cublasSetMathMode(object->real, call->math_mode)))
        return CUDA_SUCCESS;
    turn_begin_work(stream, &costs[call->routine], size);
    *status = form->call(*symbol, object->real, &arguments);
    turn_end_work(CUDA_SUCCESS);
    if (arguments.result)
        memcpy(exchange->answer.values, arguments.result->bytes, sizeof exchange->answer.values);
    return CUDA_SUCCESS;
}

SERVE(blas)
{
    CUresult error = run(&request->call, exchange);
    return error || !exchange->answer.blas_status ? error : CUDA_ERROR_LAUNCH_FAILED;
}

/* A result on the host has waited for the stream, and so for the downloads in it. */
SERVE(blas_ask)
{
    CUresult error = run(&request->call, exchange);
    downloads_deliver_finished();
    return error;
}
