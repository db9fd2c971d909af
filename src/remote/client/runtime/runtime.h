/* Our libcudart.so.13. It uses only the driver's public API, whose errors it numbers alike. */
#ifndef YOKE_REMOTE_CLIENT_RUNTIME_RUNTIME_H
#define YOKE_REMOTE_CLIENT_RUNTIME_RUNTIME_H

#include "remote/client/refusal.h"

#include <cuda.h>
#include <cuda_runtime_api.h>

/* devices.c. Keeps an error, of either API, for cudaGetLastError, and returns it. */
cudaError_t noted(int error);
/* Makes sure that the thread has a context. */
CUresult enter(void);

/* These return the error, if there is one. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        int tried = (call);                                                                        \
        if (tried)                                                                                 \
            return noted(tried);                                                                   \
    } while (0)
#define REQUIRE(condition) TRY((condition) ? cudaSuccess : cudaErrorInvalidValue)

/* Defines an entry point that is one call of the driver's. */
#define FORWARD(name, call, ...)                                                                   \
    EXPORT cudaError_t name(__VA_ARGS__)                                                           \
    {                                                                                              \
        TRY(enter());                                                                              \
        return noted(call);                                                                        \
    }

static inline CUdeviceptr on_device(const void *pointer)
{
    return (uintptr_t)pointer;
}

/* registry.c. These load the module into the current context, if it is not there yet. */
int find_function(const void *kernel, CUfunction *function);
int find_variable(const void *symbol, CUdeviceptr *address, size_t *bytes);

#endif
