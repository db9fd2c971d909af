#include "backends/cuda/driver.h"

#include "base/common.h"

struct cuda_calls cuda;

#define SYMBOL(name) {LIBRARY_NAME(name), (void *)&cuda.name},

bool cuda_load_driver(struct yoke_status *status)
{
    static const char *const FILES[] = {"libcuda.so.1", NULL};
    static const struct library_symbol SYMBOLS[] = {DRIVER_CALLS(SYMBOL)};
    return library_load(FILES, false, SYMBOLS, COUNT(SYMBOLS), status);
}

bool cuda_load_compiler(struct yoke_status *status)
{
    static const char *const FILES[] = {"libnvrtc.so.13",
                                        "libnvrtc.so.12",
                                        "libnvrtc.so.11.2",
                                        "libnvrtc.so",
                                        (CUDA_ROOT "/lib64/libnvrtc.so"),
                                        NULL};
    static const struct library_symbol SYMBOLS[] = {COMPILER_CALLS(SYMBOL)};
    return library_load(FILES, false, SYMBOLS, COUNT(SYMBOLS), status);
}

bool cuda_check(CUresult result, const char *call, struct yoke_status *status)
{
    const char *text = NULL;
    if (result == CUDA_SUCCESS)
        return true;
    cuda.cuGetErrorString(result, &text);
    return status_fail(status, "%s failed: %s", call, text ? text : "unknown error");
}
