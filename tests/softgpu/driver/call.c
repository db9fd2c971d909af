/* What every call goes through: the lock, the driver's life cycle, injected errors and the log. */
#include "driver/driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <sysexits.h>
#include <unistd.h>

pthread_mutex_t driver_lock = PTHREAD_MUTEX_INITIALIZER;

static enum { UNUSED, CONFIGURED, RUNNING, SHUT_DOWN } stage;

static _Thread_local struct {
    char name[64], notes[512];
    int device;
} call;

void note(const char *format, ...)
{
    size_t length = strlen(call.notes);
    va_list fields;
    va_start(fields, format);
    vsnprintf(call.notes + length, sizeof call.notes - length, format, fields);
    va_end(fields);
}

void note_device(int device)
{
    call.device = device;
}

void complain(const char *format, ...)
{
    char cause[512];
    va_list details;
    va_start(details, format);
    vsnprintf(cause, sizeof cause, format, details);
    va_end(details);
    report("%s: %s", call.name, cause);
}

static CUresult injected_error(void)
{
    CUresult error = CUDA_SUCCESS;
    for (int i = 0; i < options.injection_count; i++) {
        struct injection *injection = &options.injections[i];
        if (same_text(injection->name, call.name) && ++injection->calls >= injection->first)
            error = injection->error;
    }
    return error;
}

static CUresult check_context(CUcontext context)
{
    if (!context)
        return MISUSE(CUDA_ERROR_INVALID_CONTEXT, "this thread has no current context");
    if (!context->retained)
        return MISUSE(CUDA_ERROR_CONTEXT_IS_DESTROYED, "the current context has been released");
    return context->fault;
}

CUresult enter(const char *symbol, enum need need)
{
    pthread_mutex_lock(&driver_lock);
    CUcontext context = context_current();
    snprintf(call.name, sizeof call.name, "%.*s", (int)strcspn(symbol, "_"), symbol);
    call.notes[0] = '\0';
    call.device = context ? context->device : -1;
    if (stage == SHUT_DOWN) {
        complain("called after the driver shut down at exit");
        _exit(EX_SOFTWARE);
    }
    if (stage == UNUSED) {
        options_read();
        stage = CONFIGURED;
    }
    if (need != NEEDS_NOTHING && stage != RUNNING)
        return CUDA_ERROR_NOT_INITIALIZED;
    CUresult error = need == NEEDS_CONTEXT ? check_context(context) : CUDA_SUCCESS;
    return error ? error : injected_error();
}

/* A line is one write to a file open for appending, so processes can share a log. */
CUresult leave(CUresult result)
{
    if (options.log >= 0)
        dprintf(options.log, "%s device=%d%s result=%d pid=%d\n", call.name, call.device,
                call.notes, result, getpid());
    pthread_mutex_unlock(&driver_lock);
    return result;
}

static void shut_down(void)
{
    pthread_mutex_lock(&driver_lock);
    stage = SHUT_DOWN;
    pthread_mutex_unlock(&driver_lock);
}

static void lock_for_fork(void)
{
    pthread_mutex_lock(&driver_lock);
}

static void unlock_after_fork(void)
{
    pthread_mutex_unlock(&driver_lock);
}

EXPORT CUresult cuInit(unsigned Flags)
{
    ENTER(NEEDS_NOTHING);
    if (Flags || !options.valid)
        return leave(CUDA_ERROR_INVALID_VALUE);
    if (!options.device_count)
        return leave(CUDA_ERROR_NO_DEVICE);
    if (stage != RUNNING) {
        atexit(shut_down);
        /* A child that exits takes the lock, so it must not inherit it from a thread it lacks. */
        pthread_atfork(lock_for_fork, unlock_after_fork, unlock_after_fork);
        stage = RUNNING;
    }
    return leave(CUDA_SUCCESS);
}

EXPORT CUresult cuDriverGetVersion(int *driverVersion)
{
    ENTER(NEEDS_NOTHING);
    if (!driverVersion)
        return leave(CUDA_ERROR_INVALID_VALUE);
    *driverVersion = CUDA_VERSION;
    return leave(CUDA_SUCCESS);
}

/* NVRTC asks for the real driver's private cache of compiled code, and does without if refused. */
EXPORT CUresult cuGetExportTable(const void **ppExportTable, const CUuuid *pExportTableId)
{
    ENTER(NEEDS_NOTHING);
    if (!ppExportTable || !pExportTableId)
        return leave(CUDA_ERROR_INVALID_VALUE);
    *ppExportTable = NULL;
    return leave(CUDA_ERROR_NOT_SUPPORTED);
}
