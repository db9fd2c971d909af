/* What the library tells of itself: its version, its functions and its errors. */
#include "remote/client/driver/client.h"

#include <dlfcn.h>
#include <stdio.h>

int refuse(const char *what)
{
    say_refusal(what);
    return CUDA_ERROR_NOT_SUPPORTED;
}

EXPORT CUresult cuDriverGetVersion(int *driverVersion)
{
    REQUIRE(driverVersion);
    *driverVersion = CUDA_VERSION;
    return CUDA_SUCCESS;
}

EXPORT CUresult cuGetErrorName(CUresult error, const char **pStr)
{
    return pStr && (*pStr = error_name(error)) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

EXPORT CUresult cuGetErrorString(CUresult error, const char **pStr)
{
    return pStr && (*pStr = error_text(error)) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/* NVRTC asks too, for a cache, and does without. */
EXPORT CUresult cuGetExportTable(const void **ppExportTable, const CUuuid *pExportTableId)
{
    static atomic_flag said = ATOMIC_FLAG_INIT;
    Dl_info caller = {.dli_fname = "the program"};
    REQUIRE(ppExportTable && pExportTableId);
    *ppExportTable = NULL;
    dladdr(__builtin_return_address(0), &caller);
    if (!strstr(caller.dli_fname, "libnvrtc") && !atomic_flag_test_and_set(&said))
        say("%s needs the driver's undocumented tables, which a GPU server cannot give. A static "
            "CUDA runtime does, as do NVIDIA's own libraries; build with 'nvcc -cudart shared'",
            caller.dli_fname);
    return CUDA_ERROR_NOT_SUPPORTED;
}

/* The suffix of the function that a caller of this CUDA version means, from cudaTypedefs.h. For
 * the functions that are not listed it is "_v2" if there is one. */
static const char *suffix_of(const char *name, int version)
{
    static const struct {
        const char *name;
        int since;
        const char *suffix;
    } CHANGES[] = {
        {"cuCtxCreate", 12050, "_v4"}, {"cuCtxCreate", 11040, "_v3"},
        {"cuCtxCreate", 0, "_v2"},     {"cuCtxGetDevice", 13000, "_v2"},
        {"cuCtxGetDevice", 0, ""},     {"cuCtxSynchronize", 13000, "_v2"},
        {"cuCtxSynchronize", 0, ""},   {"cuGetProcAddress", 12000, "_v2"},
        {"cuGetProcAddress", 0, ""},   {"cuStreamGetCtx", 12050, "_v2"},
        {"cuStreamGetCtx", 0, ""},
    };
    for (int i = 0; i < COUNT(CHANGES); i++)
        if (same_text(name, CHANGES[i].name) && version >= CHANGES[i].since)
            return CHANGES[i].suffix;
    return "_v2";
}

static void *find(const char *name, int version, bool per_thread)
{
    const char *versions[] = {suffix_of(name, version), ""}, *streams[] = {"_ptds", "_ptsz", ""};
    void *self = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), *found = NULL;
    for (int i = 0; i < COUNT(versions) && self; i++) {
        for (int j = per_thread ? 0 : COUNT(streams) - 1; j < COUNT(streams) && !found; j++) {
            char symbol[128];
            snprintf(symbol, sizeof symbol, "%s%s%s", name, versions[i], streams[j]);
            found = dlsym(self, symbol);
        }
    }
    if (self)
        dlclose(self);
    return found;
}

EXPORT CUresult cuGetProcAddress(const char *symbol, void **pfn, int cudaVersion, cuuint64_t flags,
                                 CUdriverProcAddressQueryResult *symbolStatus)
{
    REQUIRE(symbol && pfn && cudaVersion <= CUDA_VERSION);
    bool per_thread = flags & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
    /* The library's own dependencies, such as libc, are searched too. */
    bool is_cuda = starts_with(symbol, "cu") && symbol[2] >= 'A' && symbol[2] <= 'Z';
    *pfn = is_cuda ? find(symbol, cudaVersion, per_thread) : NULL;
    if (symbolStatus)
        *symbolStatus = *pfn ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    return CUDA_SUCCESS;
}

/* CUDA 11's form. */
#undef cuGetProcAddress
EXPORT CUresult cuGetProcAddress(const char *symbol, void **pfn, int cudaVersion, cuuint64_t flags)
{
    TRY(cuGetProcAddress_v2(symbol, pfn, cudaVersion, flags, NULL));
    return *pfn ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}
