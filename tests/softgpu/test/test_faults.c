/* The mistakes in kernels that the software GPU catches, each beside its correct version. */
#include "test/harness.h"

#include <signal.h>
#include <sys/resource.h>

/* Runs one block over `threads` ints, and returns the message of its fault. */
static const char *assert_fault(CUfunction kernel, int threads, int number, CUresult error,
                                const char *cause)
{
    CUdeviceptr data = allocate(threads * sizeof(int));
    capture_errors();
    CUresult result = run(kernel, 1, threads, data, number);
    const char *message = captured_errors();
    assert_int_equal(result, error);
    assert_contains(message, cause);
    return message;
}

static int *passing_run(CUfunction kernel, int threads, int number)
{
    CUdeviceptr data = allocate(threads * sizeof(int));
    OK(run(kernel, 1, threads, data, number));
    return download(data, threads * sizeof(int));
}

static void store_past_the_end_is_caught_and_named(void **state)
{
    (void)state;
    CUfunction kernel = kernel_with_body("", "data[t + n] = t;");
    assert_int_equal(passing_run(kernel, 10, 0)[9], 9);
    const char *message = assert_fault(kernel, 10, 1, CUDA_ERROR_ILLEGAL_ADDRESS,
                                       "offset 40 of an allocation of 40 bytes");
    assert_contains(message, "softgpu: kernel probe, PTX line ");
    assert_contains(message, "thread (9,0,0): a store of 4 bytes at global address 0x");
}

static void load_before_the_start_is_caught(void **state)
{
    (void)state;
    assert_fault(kernel_with_body("", "data[0] = data[n];"), 1, -1, CUDA_ERROR_ILLEGAL_ADDRESS,
                 "a load of 4 bytes");
}

static void fault_sticks_until_the_context_is_reset(void **state)
{
    (void)state;
    CUdeviceptr address;
    assert_fault(kernel_with_body("", "__trap();"), 1, 0, CUDA_ERROR_LAUNCH_FAILED, "trap");
    assert_int_equal(cuMemAlloc(&address, 1), CUDA_ERROR_LAUNCH_FAILED);
    assert_int_equal(cuCtxSynchronize(), CUDA_ERROR_LAUNCH_FAILED);
    OK(cuDevicePrimaryCtxRelease(0));
    open_device(0);
    OK(cuMemAlloc(&address, 1));
}

static void misaligned_access_is_caught(void **state)
{
    (void)state;
    CUfunction kernel = kernel_with_body("", "*(int *)((char *)data + n) = 5;");
    assert_int_equal(passing_run(kernel, 2, 4)[1], 5);
    assert_fault(kernel, 2, 2, CUDA_ERROR_MISALIGNED_ADDRESS, "is misaligned");
}

static void freed_memory_is_caught(void **state)
{
    (void)state;
    CUdeviceptr freed = allocate(4);
    OK(cuMemFree(freed));
    allocate(4);
    assert_int_equal(run(kernel_with_body("", "*data = 1;"), 1, 1, freed, 0),
                     CUDA_ERROR_ILLEGAL_ADDRESS);
}

static void kernel_reaches_pinned_memory_but_not_pageable(void **state)
{
    (void)state;
    CUfunction kernel = kernel_with_body("", "*data = n;");
    int *pinned, pageable = 0;
    OK(cuMemAllocHost((void **)&pinned, sizeof *pinned));
    OK(run(kernel, 1, 1, (uintptr_t)pinned, 7));
    assert_int_equal(*pinned, 7);
    assert_int_equal(run(kernel, 1, 1, (uintptr_t)&pageable, 7), CUDA_ERROR_ILLEGAL_ADDRESS);
}

static void overrun_of_a_shared_array_is_caught(void **state)
{
    (void)state;
    CUfunction kernel = kernel_with_body("__shared__ int a[8], b[8];",
                                         "a[t + n] = t; b[t] = 1; data[t] = a[t] + b[t + n];");
    assert_int_equal(passing_run(kernel, 8, 0)[7], 8);
    assert_fault(kernel, 1, 8, CUDA_ERROR_ILLEGAL_ADDRESS, "shared address");
}

static void overrun_of_a_local_array_is_caught(void **state)
{
    (void)state;
    CUfunction kernel = kernel_with_body("", "volatile int a[8]; a[n] = 3; data[0] = a[n + t];");
    assert_int_equal(passing_run(kernel, 1, 7)[0], 3);
    assert_fault(kernel, 1, 8, CUDA_ERROR_ILLEGAL_ADDRESS, "local address");
}

static void endless_recursion_is_caught(void **state)
{
    (void)state;
    CUfunction kernel = kernel_with_body(
        "__device__ __noinline__ int f(int n) { return n ? f(n - 1) * 3 ^ n : 1; }",
        "*data = f(n);");
    assert_int_equal(passing_run(kernel, 1, 2)[0], ((1 * 3 ^ 1) * 3 ^ 2));
    assert_fault(kernel, 1, -1, CUDA_ERROR_ILLEGAL_ADDRESS, "stack overflows");
}

static void missing_barrier_before_a_read_is_caught(void **state)
{
    (void)state;
    CUfunction kernel = kernel_with_body("__shared__ int a[64];",
                                         "a[t] = t; if (n) __syncthreads(); data[t] = a[63 - t];");
    int *reversed = passing_run(kernel, 64, 1);
    for (int i = 0; i < 64; i++)
        assert_int_equal(reversed[i], 63 - i);
    assert_fault(kernel, 64, 0, CUDA_ERROR_LAUNCH_FAILED, "a barrier is missing");
}

static void missing_barrier_before_an_overwrite_is_caught(void **state)
{
    (void)state;
    CUfunction kernel =
        kernel_with_body("__shared__ int a[64];",
                         "a[t] = t; __syncthreads(); data[t] = a[5]; if (n) __syncthreads();"
                         "a[t] = 0; __syncthreads(); data[t] += a[63 - t];");
    assert_int_equal(passing_run(kernel, 64, 1)[63], 5);
    assert_fault(kernel, 64, 0, CUDA_ERROR_LAUNCH_FAILED, "a barrier is missing");
}

static void warp_barrier_orders_only_its_own_warp(void **state)
{
    (void)state;
    CUfunction kernel =
        kernel_with_body("__shared__ int a[64];", "a[t] = t; __syncwarp(); data[t] = a[t ^ n];");
    assert_int_equal(passing_run(kernel, 64, 1)[40], 41);
    assert_fault(kernel, 64, 32, CUDA_ERROR_LAUNCH_FAILED, "a barrier is missing");
}

static void threads_that_wait_for_each_other_are_caught(void **state)
{
    (void)state;
    CUfunction kernel =
        kernel_with_body("", "if (t < n) __syncthreads(); else __syncwarp(); data[t] = 1;");
    assert_int_equal(passing_run(kernel, 32, 32)[31], 1);
    assert_fault(kernel, 32, 16, CUDA_ERROR_LAUNCH_FAILED, "waits for ever");
}

static void new_memory_is_poisoned(void **state)
{
    (void)state;
    assert_int_equal(int_at(allocate(4)), POISONED);
    CUfunction kernel = kernel_with_body(
        "__shared__ volatile int a[2];",
        "volatile int b[2]; data[2 * t] = a[n]; data[2 * t + 1] = b[n]; a[n] = b[n] = 0;");
    CUdeviceptr data = upload((int[4]){0}, sizeof(int[4]));
    OK(run(kernel, 2, 1, data, 1));
    assert_memory_equal(download(data, sizeof(int[4])),
                        ((int[]){POISONED, POISONED, POISONED, POISONED}), sizeof(int[4]));
}

static CUdeviceptr forbidden;

__attribute__((no_sanitize("address", "thread"))) static void read_device_memory(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    (void)*(volatile char *)forbidden; // NOLINT(performance-no-int-to-ptr)
}

static void host_cannot_read_device_memory(void **state)
{
    (void)state;
    forbidden = allocate(4);
    assert_int_equal(in_child(read_device_memory, ""), 128 + SIGSEGV);
}

static void threads_and_blocks_do_not_run_in_order(void **state)
{
    (void)state;
    CUfunction kernel = kernel_with_body("", "data[1 + atomicAdd(data, 1)] = t;");
    for (int blocks = 1; blocks <= 64; blocks *= 64) {
        CUdeviceptr data = upload((int[65]){0}, sizeof(int[65]));
        OK(run(kernel, blocks, 64 / blocks, data, 0));
        const int *order = (int *)download(data, sizeof(int[65])) + 1;
        uint64_t seen = 0;
        int in_place = 0;
        for (int i = 0; i < 64; i++) {
            seen |= 1ULL << order[i];
            in_place += order[i] == i;
        }
        assert_int_equal(seen, UINT64_MAX);
        assert_true(in_place < 64);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_GPU(store_past_the_end_is_caught_and_named),
        ON_GPU(load_before_the_start_is_caught),
        ON_GPU(fault_sticks_until_the_context_is_reset),
        ON_GPU(misaligned_access_is_caught),
        ON_GPU(freed_memory_is_caught),
        ON_GPU(kernel_reaches_pinned_memory_but_not_pageable),
        ON_GPU(overrun_of_a_shared_array_is_caught),
        ON_GPU(overrun_of_a_local_array_is_caught),
        ON_GPU(endless_recursion_is_caught),
        ON_GPU(missing_barrier_before_a_read_is_caught),
        ON_GPU(missing_barrier_before_an_overwrite_is_caught),
        ON_GPU(warp_barrier_orders_only_its_own_warp),
        ON_GPU(threads_that_wait_for_each_other_are_caught),
        ON_GPU(new_memory_is_poisoned),
        ON_GPU(host_cannot_read_device_memory),
        ON_GPU(threads_and_blocks_do_not_run_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
