/* The names and descriptions of errors. */
#include "driver/driver.h"

#define ERROR(name, text) {CUDA_ERROR_##name, "CUDA_ERROR_" #name, text}

static const struct error {
    CUresult code;
    const char *name, *text;
} ERRORS[] = {
    {CUDA_SUCCESS, "CUDA_SUCCESS", "no error"},
    ERROR(INVALID_VALUE, "invalid argument"),
    ERROR(OUT_OF_MEMORY, "out of memory"),
    ERROR(NOT_INITIALIZED, "the driver is not initialised"),
    ERROR(DEINITIALIZED, "the driver is shutting down"),
    ERROR(DEVICE_UNAVAILABLE, "the device is busy or unavailable"),
    ERROR(NO_DEVICE, "there is no CUDA device"),
    ERROR(INVALID_DEVICE, "invalid device ordinal"),
    ERROR(INVALID_IMAGE, "invalid kernel image"),
    ERROR(INVALID_CONTEXT, "invalid context"),
    ERROR(NO_BINARY_FOR_GPU, "the image has no code for this device"),
    ERROR(ECC_UNCORRECTABLE, "uncorrectable ECC error"),
    ERROR(PEER_ACCESS_UNSUPPORTED, "these devices have no peer access"),
    ERROR(INVALID_PTX, "the PTX did not compile"),
    ERROR(JIT_COMPILER_NOT_FOUND, "there is no compiler for PTX"),
    ERROR(UNSUPPORTED_PTX_VERSION, "the PTX is newer than the driver"),
    ERROR(FILE_NOT_FOUND, "file not found"),
    ERROR(INVALID_HANDLE, "invalid handle"),
    ERROR(NOT_FOUND, "the name was not found"),
    ERROR(NOT_READY, "the work has not finished"),
    ERROR(ILLEGAL_ADDRESS, "a kernel made an illegal memory access"),
    ERROR(LAUNCH_OUT_OF_RESOURCES, "the launch needs too many resources"),
    ERROR(LAUNCH_TIMEOUT, "the launch timed out"),
    ERROR(PEER_ACCESS_ALREADY_ENABLED, "peer access is already enabled"),
    ERROR(CONTEXT_IS_DESTROYED, "the context is destroyed"),
    ERROR(TOO_MANY_PEERS, "too many peers"),
    ERROR(ILLEGAL_INSTRUCTION, "a kernel ran an illegal instruction"),
    ERROR(MISALIGNED_ADDRESS, "a kernel used a misaligned address"),
    ERROR(LAUNCH_FAILED, "a kernel failed"),
    ERROR(NOT_SUPPORTED, "the operation is not supported"),
    ERROR(SYSTEM_DRIVER_MISMATCH, "the driver does not match the system"),
    ERROR(UNKNOWN, "unknown error"),
};

CUresult error_named(const char *name)
{
    for (int i = 0; i < COUNT(ERRORS); i++)
        if (same_text(name, ERRORS[i].name))
            return ERRORS[i].code;
    return CUDA_SUCCESS;
}

static CUresult describe(CUresult code, bool by_name, const char **text)
{
    if (!text)
        return CUDA_ERROR_INVALID_VALUE;
    *text = NULL;
    for (int i = 0; i < COUNT(ERRORS); i++)
        if (ERRORS[i].code == code)
            *text = by_name ? ERRORS[i].name : ERRORS[i].text;
    return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

EXPORT CUresult cuGetErrorName(CUresult error, const char **pStr)
{
    ENTER(NEEDS_NOTHING);
    return leave(describe(error, true, pStr));
}

EXPORT CUresult cuGetErrorString(CUresult error, const char **pStr)
{
    ENTER(NEEDS_NOTHING);
    return leave(describe(error, false, pStr));
}
