/* What the software GPU's tests share. They use it only through the driver API. */
#ifndef SOFTGPU_TEST_HARNESS_H
#define SOFTGPU_TEST_HARNESS_H

#include "base/arena.h"
#include "base/common.h"

#include <cuda.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define OK(call) assert_int_equal(call, CUDA_SUCCESS)
#define PTX_HEADER ".version 8.0\n.target sm_90\n.address_size 64\n"
#define POISONED 0x7b7b7b7b

/* Freed after each test. */
extern struct arena scratch;

/* A test with a fresh context of device 0. */
#define ON_GPU(test) cmocka_unit_test_setup_teardown(test, gpu_set_up, gpu_tear_down)
int gpu_set_up(void **state);
int gpu_tear_down(void **state);

/* A test in a new process, where the driver has not yet read its variables.
 * `variables` is a list of NAME=VALUE with spaces between. */
struct isolated {
    void (*test)(void);
    const char *variables;
};
#define ALONE(test, variables)                                                                     \
    {                                                                                              \
        #test, run_isolated, NULL, NULL, &(struct isolated)                                        \
        {                                                                                          \
            test, variables                                                                        \
        }                                                                                          \
    }
void run_isolated(void **state);

/* Returns the child's status as a shell would. */
int in_child(void (*body)(void), const char *variables);

/* Initialises the driver, and makes a device's context current. */
CUcontext open_device(int device);

/* What goes to standard error between these two. */
void capture_errors(void);
const char *captured_errors(void);
void assert_contains(const char *text, const char *part);

/* A path in a folder that is removed after the test. */
const char *scratch_path(const char *name);

CUmodule load_module(const char *image);
CUfunction kernel_of(CUmodule module, const char *name);
CUstream new_stream(unsigned flags);
CUdeviceptr allocate(size_t bytes);
CUdeviceptr upload(const void *data, size_t bytes);
void *download(CUdeviceptr address, size_t bytes);
int int_at(CUdeviceptr address);

/* For kernels whose parameters are a pointer and, if they like, an int. */
CUresult start(CUfunction kernel, int blocks, int threads, CUstream stream, CUdeviceptr data,
               int number);
CUresult run(CUfunction kernel, int blocks, int threads, CUdeviceptr data, int number);

/* A kernel that makes *data = 10 * *data + n, so the result spells the order of its runs. */
extern const char APPEND_DIGIT[];
CUfunction append_digit(void);

/* nvrtc.c: with the options that keep floating point exact. */
const char *compile_cuda(const char *source);
/* `body` is that of a kernel (int *data, int n), in which `t` is the thread's index. */
CUfunction kernel_with_body(const char *declarations, const char *body);

#endif
