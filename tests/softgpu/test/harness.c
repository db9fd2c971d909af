/* Fixtures, child processes and short forms of driver calls, for the tests. */
#include "test/harness.h"

#include "base/files.h"
#include "base/process.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct arena scratch;
static char *folder;
static int real_errors, capture;

static void clean_up(void)
{
    if (folder)
        folder_remove(folder);
    free(folder);
    folder = NULL;
    arena_free(&scratch);
}

const char *scratch_path(const char *name)
{
    if (!folder)
        folder = folder_make_temporary(NULL);
    assert_non_null(folder);
    return arena_format(&scratch, "%s/%s", folder, name);
}

CUcontext open_device(int device)
{
    CUcontext context;
    OK(cuInit(0));
    OK(cuDevicePrimaryCtxRetain(&context, device));
    OK(cuCtxSetCurrent(context));
    return context;
}

int gpu_set_up(void **state)
{
    *state = open_device(0);
    return 0;
}

int gpu_tear_down(void **state)
{
    (void)state;
    clean_up();
    return cuDevicePrimaryCtxRelease(0);
}

int in_child(void (*body)(void), const char *variables)
{
    fflush(NULL);
    pid_t child = fork();
    if (child)
        return process_wait(child);
    /* Otherwise cmocka would catch a failure, and run the remaining tests in the child too. */
    setenv("CMOCKA_TEST_ABORT", "1", true);
    signal(SIGSEGV, SIG_DFL);
    signal(SIGBUS, SIG_DFL);
    for (char *rest = arena_format(&scratch, "%s", variables); rest && *rest;) {
        char *value = strsep(&rest, " "), *name = strsep(&value, "=");
        setenv(name, value ? value : "", true);
    }
    char *parents_folder = folder;
    body();
    if (!parents_folder)
        clean_up();
    exit(EXIT_SUCCESS);
}

void run_isolated(void **state)
{
    const struct isolated *isolated = *state;
    assert_int_equal(in_child(isolated->test, isolated->variables), 0);
}

void capture_errors(void)
{
    real_errors = dup(STDERR_FILENO);
    capture = memfd_create("errors", 0);
    assert_int_equal(dup2(capture, STDERR_FILENO), STDERR_FILENO);
}

const char *captured_errors(void)
{
    enum { MOST_BYTES = 1 << 14 };
    char *text = arena_allocate(&scratch, MOST_BYTES + 1);
    dup2(real_errors, STDERR_FILENO);
    assert_true(pread(capture, text, MOST_BYTES, 0) >= 0);
    close(real_errors);
    close(capture);
    return text;
}

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("'%s' is not in:\n%s", part, text);
}

CUmodule load_module(const char *image)
{
    CUmodule module;
    OK(cuModuleLoadData(&module, image));
    return module;
}

CUfunction kernel_of(CUmodule module, const char *name)
{
    CUfunction kernel;
    OK(cuModuleGetFunction(&kernel, module, name));
    return kernel;
}

CUstream new_stream(unsigned flags)
{
    CUstream stream;
    OK(cuStreamCreate(&stream, flags));
    return stream;
}

CUdeviceptr allocate(size_t bytes)
{
    CUdeviceptr address;
    OK(cuMemAlloc(&address, bytes));
    return address;
}

CUdeviceptr upload(const void *data, size_t bytes)
{
    CUdeviceptr address = allocate(bytes);
    OK(cuMemcpyHtoD(address, data, bytes));
    OK(cuStreamSynchronize(NULL));
    return address;
}

void *download(CUdeviceptr address, size_t bytes)
{
    void *data = arena_allocate(&scratch, bytes);
    OK(cuMemcpyDtoH(data, address, bytes));
    return data;
}

int int_at(CUdeviceptr address)
{
    int value;
    OK(cuMemcpyDtoH(&value, address, sizeof value));
    return value;
}

CUresult start(CUfunction kernel, int blocks, int threads, CUstream stream, CUdeviceptr data,
               int number)
{
    void *parameters[] = {&data, &number};
    return cuLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, 0, stream, parameters, NULL);
}

CUresult run(CUfunction kernel, int blocks, int threads, CUdeviceptr data, int number)
{
    CUresult error = start(kernel, blocks, threads, NULL, data, number);
    return error ? error : cuCtxSynchronize();
}

const char APPEND_DIGIT[] = PTX_HEADER
    ".visible .entry append(.param .u64 data, .param .u32 n) .maxntid 64 {\n"
    ".reg .b32 %r<2>; .reg .b64 %p; ld.param.u64 %p, [data]; ld.param.u32 %r0, [n];\n"
    "ld.global.u32 %r1, [%p]; mad.lo.s32 %r1, %r1, 10, %r0; st.global.u32 [%p], %r1; }\n";

CUfunction append_digit(void)
{
    return kernel_of(load_module(APPEND_DIGIT), "append");
}
