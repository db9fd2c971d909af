/* The driver API through a server. It runs under `yoke remote`, as a tenant with a quota of 64 MiB.
 * It needs no cmocka, so that the GPU pack can carry it. */
#include "remote/gpu.h"

#include <cudaTypedefs.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXPECT(condition) must_succeed((condition) ? CUDA_SUCCESS : CUDA_ERROR_ASSERT, #condition)

enum { QUOTA_BYTES = 64 << 20, LARGE_BYTES = 3 << 19 };

static void *pinned(size_t bytes)
{
    void *memory;
    MUST(cuMemAllocHost(&memory, bytes));
    return memset(memory, 0, bytes);
}

static CUstream new_stream(void)
{
    CUstream stream;
    MUST(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    return stream;
}

static uint32_t word_at(CUdeviceptr address)
{
    uint32_t word;
    MUST(cuMemcpyDtoH(&word, address, sizeof word));
    return word;
}

static void an_upload_sends_what_a_queued_download_brought(void)
{
    CUdeviceptr from = gpu_allocate(4), to = gpu_allocate(4);
    CUstream stream = new_stream();
    uint32_t *staging = pinned(4);
    MUST(launch_add(from, 42, stream));
    MUST(cuMemcpyDtoHAsync(staging, from, 4, stream));
    MUST(cuMemcpyHtoDAsync(to, staging, 4, stream));
    MUST(cuStreamSynchronize(stream));
    EXPECT(word_at(to) == 42);
}

static void a_download_to_pageable_memory_is_done_when_it_returns(void)
{
    CUdeviceptr from = gpu_allocate(4);
    CUstream stream = new_stream();
    uint32_t word = 0;
    MUST(launch_add(from, 7, stream));
    MUST(cuMemcpyDtoHAsync(&word, from, 4, stream));
    EXPECT(word == 7);
}

static void mapped_host_memory_is_refused_and_not_lost(void)
{
    void *memory;
    int can_map;
    CUdeviceptr mapped;
    MUST(cuDeviceGetAttribute(&can_map, CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY, 0));
    EXPECT(!can_map);
    EXPECT(cuMemHostAlloc(&memory, 4, CU_MEMHOSTALLOC_DEVICEMAP) == CUDA_ERROR_NOT_SUPPORTED);
    EXPECT(cuMemHostGetDevicePointer(&mapped, pinned(4), 0) == CUDA_ERROR_NOT_SUPPORTED);
    EXPECT(launch_add((uintptr_t)pinned(4), 1, NULL) == CUDA_ERROR_NOT_SUPPORTED);
    MUST(cuCtxSynchronize());
}

static size_t free_bytes(void)
{
    size_t bytes, total;
    MUST(cuMemGetInfo(&bytes, &total));
    EXPECT(total == QUOTA_BYTES && !cuDeviceTotalMem(&total, 0) && total == QUOTA_BYTES);
    return bytes;
}

static void rounds_of_allocation_never_run_out(void)
{
    CUdeviceptr address;
    size_t before = free_bytes();
    for (int round = 0; round < 1000; round++) {
        MUST(cuMemFree(gpu_allocate(round % 250 ? 200000UL + round : before)));
        EXPECT(cuMemAlloc(&address, before + 1) == CUDA_ERROR_OUT_OF_MEMORY);
    }
    EXPECT(free_bytes() == before);
}

static void new_memory_is_zero(void)
{
    for (int round = 0; round < 3; round++) {
        CUdeviceptr address = gpu_allocate(4096);
        EXPECT(word_at(address) == 0 && word_at(address + 4092) == 0);
        MUST(cuMemsetD32(address, 0xdeadbeef, 1024));
        MUST(cuMemFree(address));
    }
}

static void a_modules_variables_count_against_the_quota(void)
{
#define HOARD(bytes)                                                                               \
    ".version 7.0\n.target sm_75\n.address_size 64\n.visible .global .b8 a[" #bytes "];"
    CUmodule module;
    size_t before = free_bytes();
    EXPECT(cuModuleLoadData(&module, HOARD(70000000)) == CUDA_ERROR_OUT_OF_MEMORY);
    MUST(cuModuleLoadData(&module, HOARD(10000000)));
    EXPECT(free_bytes() <= before - 8000000);
    MUST(cuModuleUnload(module));
    EXPECT(cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, before + 1) == CUDA_ERROR_OUT_OF_MEMORY);
    EXPECT(free_bytes() == before);
}

static void mistakes_are_errors_that_leave_the_context_usable(void)
{
    CUdeviceptr address = gpu_allocate(16);
    CUstream stream = new_stream();
    CUmodule module;
    CUfunction function;
    char bytes[32] = "";
    EXPECT(cuMemcpyHtoD(address, bytes, 17) == CUDA_ERROR_INVALID_VALUE);
    EXPECT(cuMemFree(address + 4) == CUDA_ERROR_INVALID_VALUE);
    MUST(cuStreamDestroy(stream));
    EXPECT(cuStreamSynchronize(stream) == CUDA_ERROR_INVALID_HANDLE);
    EXPECT(cuModuleLoadData(&module, ".version 7.0 nonsense") != CUDA_SUCCESS);
    MUST(cuModuleLoadData(&module, KERNELS));
    EXPECT(cuModuleGetFunction(&function, module, "absent") == CUDA_ERROR_NOT_FOUND);
    MUST(cuModuleGetFunction(&function, module, "nothing"));
    MUST(cuModuleUnload(module));
    EXPECT(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL) ==
           CUDA_ERROR_INVALID_HANDLE);
    MUST(cuCtxSynchronize());
}

static void *look_up(const char *name, int version, uint64_t flags)
{
    void *function;
    MUST(cuGetProcAddress(name, &function, version, flags, NULL));
    return function;
}

static void functions_are_found_by_name_and_version(void)
{
    CUdeviceptr address;
    MUST(((PFN_cuMemAlloc_v3020)look_up("cuMemAlloc", 12000, 0))(&address, 4));
    MUST(((PFN_cuMemsetD32_v7000_ptds)look_up("cuMemsetD32", 13000, 2))(address, 9, 1));
    MUST(cuStreamSynchronize(CU_STREAM_PER_THREAD));
    EXPECT(word_at(address) == 9);
    EXPECT(look_up("cuMemsetD32", 13000, 2) != look_up("cuMemsetD32", 13000, 0));
    EXPECT(look_up("cuCtxSynchronize", 12000, 0) == (void *)cuCtxSynchronize);
    EXPECT(look_up("cuCtxSynchronize", 13000, 0) == (void *)cuCtxSynchronize_v2);
    EXPECT(!look_up("cuNonsense", 13000, 0) && !look_up("cuserid", 13000, 0));
}

static void two_contexts_have_addresses_and_memory_of_their_own(void)
{
    CUcontext other;
    CUdeviceptr first = gpu_allocate(4);
    MUST(cuMemsetD32(first, 5, 1));
    MUST(cuCtxCreate(&other, NULL, 0, 0));
    CUdeviceptr second = gpu_allocate(4);
    EXPECT(word_at(second) == 0);
    MUST(cuMemcpy(second, first, 4));
    EXPECT(word_at(second) == 5);
    MUST(cuCtxDestroy(other));
    EXPECT(cuMemFree(second) == CUDA_ERROR_INVALID_VALUE && word_at(first) == 5);
}

static void a_forked_child_gets_an_error_and_harms_nothing(void)
{
    int status;
    pid_t child = fork();
    if (!child)
        _exit(cuCtxSynchronize() != CUDA_ERROR_NOT_INITIALIZED);
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
    MUST(cuCtxSynchronize());
}

static atomic_bool is_fed_up;

static void *feed(void *context)
{
    MUST(cuCtxSetCurrent(context));
    for (CUdeviceptr sheet = gpu_allocate(sizeof(struct timesheet)); !is_fed_up; usleep(3000))
        MUST(launch_spin(sheet, 3000000));
    return NULL;
}

static void a_wait_ends_while_another_thread_keeps_the_stream_busy(void)
{
    CUcontext context;
    pthread_t feeder;
    MUST(cuCtxGetCurrent(&context));
    pthread_create(&feeder, NULL, feed, context);
    CUdeviceptr sheet = gpu_allocate(sizeof(struct timesheet));
    MUST(launch_spin(sheet, 20000000));
    MUST(cuStreamSynchronize(NULL));
    is_fed_up = true;
    pthread_join(feeder, NULL);
}

/* The same bytes on the device, in pinned memory, and in plain arrays that play both. */
struct mirror {
    CUdeviceptr device;
    char *host, device_model[LARGE_BYTES], host_model[LARGE_BYTES];
};

static void copy_rows(char *to, const char *from, const CUDA_MEMCPY2D *box)
{
    for (size_t y = 0; y < box->Height; y++)
        memcpy(to + y * box->dstPitch, from + y * box->srcPitch, box->WidthInBytes);
}

static void random_step(struct mirror *mirror, uint64_t *random, CUstream stream)
{
    size_t most = next_random(random) % 4 ? 300 : LARGE_BYTES * 2 / 3;
    size_t height = next_random(random) % 2 ? 1 : 1 + next_random(random) % 20;
    size_t width = 1 + next_random(random) % (most / height), gap = next_random(random) % 3;
    size_t device = next_random(random) % 1000, host = next_random(random) % 1000;
    CUDA_MEMCPY2D box = {.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                         .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                         .srcPitch = width + gap,
                         .dstPitch = width + 2 * gap,
                         .WidthInBytes = width,
                         .Height = height};
    switch (next_random(random) % 3) {
    case 0:
        box.srcDevice = (uintptr_t)mirror->host + host;
        box.dstDevice = mirror->device + device;
        MUST(cuMemcpy2DAsync(&box, stream));
        copy_rows(mirror->device_model + device, mirror->host_model + host, &box);
        break;
    case 1:
        box.srcDevice = mirror->device + device;
        box.dstDevice = (uintptr_t)mirror->host + host;
        MUST(cuMemcpy2DAsync(&box, stream));
        copy_rows(mirror->host_model + host, mirror->device_model + device, &box);
        break;
    default:
        MUST(cuMemsetD2D8Async(mirror->device + device, box.dstPitch, host, width, height, stream));
        for (size_t y = 0; y < height; y++)
            memset(mirror->device_model + device + y * box.dstPitch, (int)host, width);
    }
}

static void random_queued_copies_act_as_if_done_in_order(void)
{
    static struct mirror mirror;
    uint64_t random = 1;
    CUstream stream = new_stream();
    mirror.device = gpu_allocate(LARGE_BYTES);
    mirror.host = pinned(LARGE_BYTES);
    for (int round = 0; round < 15; round++) {
        for (int step = 0; step < 20; step++)
            random_step(&mirror, &random, stream);
        MUST(cuStreamSynchronize(stream));
        EXPECT(memcmp(mirror.host, mirror.host_model, LARGE_BYTES) == 0);
    }
}

static void more_downloads_than_slots_all_arrive(void)
{
    enum { WORDS = 200 };
    CUdeviceptr total = gpu_allocate(4);
    uint32_t *words = pinned(WORDS * sizeof *words);
    for (int i = 0; i < WORDS; i++) {
        MUST(launch_add(total, 1, NULL));
        MUST(cuMemcpyDtoHAsync(&words[i], total, 4, NULL));
    }
    MUST(cuCtxSynchronize());
    for (uint32_t i = 0; i < WORDS; i++)
        EXPECT(words[i] == i + 1);
}

int main(void)
{
    gpu_open();
    an_upload_sends_what_a_queued_download_brought();
    a_download_to_pageable_memory_is_done_when_it_returns();
    mapped_host_memory_is_refused_and_not_lost();
    two_contexts_have_addresses_and_memory_of_their_own();
    new_memory_is_zero();
    mistakes_are_errors_that_leave_the_context_usable();
    functions_are_found_by_name_and_version();
    a_forked_child_gets_an_error_and_harms_nothing();
    rounds_of_allocation_never_run_out();
    a_modules_variables_count_against_the_quota();
    a_wait_ends_while_another_thread_keeps_the_stream_busy();
    random_queued_copies_act_as_if_done_in_order();
    more_downloads_than_slots_all_arrive();
    puts("right");
    return EXIT_SUCCESS;
}
