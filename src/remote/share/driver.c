#include "remote/share/driver.h"

#include "base/common.h"

struct driver cuda;

#define SYMBOL(name) {LIBRARY_NAME(name), (void *)&cuda.name},

bool driver_load(struct yoke_status *status)
{
    static const char *const FILES[] = {"libcuda.so.1", NULL};
    static const struct library_symbol SYMBOLS[] = {DRIVER_CALLS(SYMBOL)};
    if (!library_load(FILES, false, SYMBOLS, COUNT(SYMBOLS), status))
        return false;
    CUresult error = cuda.cuInit(0);
    const char *cause = NULL;
    if (error)
        cuda.cuGetErrorString(error, &cause);
    return !error || status_fail(status, "cuInit failed: %s", cause ? cause : "unknown error");
}
