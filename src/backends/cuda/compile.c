/* Compiles a kernel with NVRTC, or takes it from the cache. */
#include "backends/cuda/driver.h"
#include "base/cache.h"
#include "base/common.h"

#include <stdio.h>
#include <stdlib.h>

/* The newest that NVRTC knows and the device runs: the driver carries PTX forward. */
static int nearest_architecture(int wanted)
{
    int known[128], count = 0, best = 0;
    if (cuda.nvrtcGetNumSupportedArchs(&count) != NVRTC_SUCCESS || count > COUNT(known) ||
        cuda.nvrtcGetSupportedArchs(known) != NVRTC_SUCCESS)
        return wanted;
    for (int i = 0; i < count; i++)
        best = known[i] <= wanted ? MAX(best, known[i]) : best;
    return best ? best : wanted;
}

static void explain_failure(nvrtcProgram program, nvrtcResult result, struct yoke_status *status)
{
    size_t bytes = 0;
    cuda.nvrtcGetProgramLogSize(program, &bytes);
    char *log = calloc(1, bytes + 1);
    const char *cause = log && cuda.nvrtcGetProgramLog(program, log) == NVRTC_SUCCESS && *log
                            ? log
                            : cuda.nvrtcGetErrorString(result);
    status_fail(status, "%.*s", (int)strcspn(cause, "\n"), cause);
    free(log);
}

static char *take_image(nvrtcProgram program, bool machine_code, size_t *bytes)
{
    if ((machine_code ? cuda.nvrtcGetCUBINSize : cuda.nvrtcGetPTXSize)(program, bytes) !=
            NVRTC_SUCCESS ||
        !*bytes)
        return NULL;
    char *image = malloc(*bytes);
    if (image &&
        (machine_code ? cuda.nvrtcGetCUBIN : cuda.nvrtcGetPTX)(program, image) == NVRTC_SUCCESS)
        return image;
    free(image);
    return NULL;
}

static char *compile(const char *source, const char *const *options, int option_count,
                     bool machine_code, size_t *bytes, struct yoke_status *status)
{
    nvrtcProgram program;
    nvrtcResult result = cuda.nvrtcCreateProgram(&program, source, "kernel.cu", 0, NULL, NULL);
    if (result != NVRTC_SUCCESS) {
        status_fail(status, "%s", cuda.nvrtcGetErrorString(result));
        return NULL;
    }
    result = cuda.nvrtcCompileProgram(program, option_count, options);
    char *image = result == NVRTC_SUCCESS ? take_image(program, machine_code, bytes) : NULL;
    if (!image)
        explain_failure(program, result, status);
    cuda.nvrtcDestroyProgram(&program);
    return image;
}

void *cuda_compile(const char *source, int architecture, bool machine_code,
                   struct yoke_status *status)
{
    char target[64], toolchain[256];
    int major = 0, minor = 0;
    snprintf(target, sizeof target, "--gpu-architecture=%s_%d", machine_code ? "sm" : "compute",
             nearest_architecture(architecture));
    const char *options[] = {
        target,        "--fmad=false",      "--prec-div=true", "--prec-sqrt=true",
        "--ftz=false", "--disable-warnings"};
    cuda.nvrtcVersion(&major, &minor);
    int length = snprintf(toolchain, sizeof toolchain, "nvrtc %d.%d", major, minor);
    for (int i = 0; i < COUNT(options); i++)
        length +=
            snprintf(toolchain + length, sizeof toolchain - (size_t)length, " %s", options[i]);

    size_t bytes = 0;
    struct cache_claim claim = cache_claim(toolchain, source);
    char *image = cache_load(toolchain, source, &bytes);
    if (!image && (image = compile(source, options, COUNT(options), machine_code, &bytes, status)))
        cache_store(toolchain, source, image, bytes);
    cache_release(claim);
    return image;
}
