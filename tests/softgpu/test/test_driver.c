/* The driver's life cycle, its devices and its variables. Each test is a process of its own. */
#include "base/files.h"
#include "test/harness.h"

#include <glob.h>
#include <stdlib.h>
#include <sysexits.h>
#include <unistd.h>

static void calls_need_initialisation_and_a_context(void)
{
    int number;
    const char *name;
    CUdeviceptr address;
    OK(cuDriverGetVersion(&number));
    assert_int_equal(number, CUDA_VERSION);
    assert_int_equal(cuDeviceGetCount(&number), CUDA_ERROR_NOT_INITIALIZED);
    OK(cuGetErrorName(CUDA_ERROR_NOT_INITIALIZED, &name));
    assert_string_equal(name, "CUDA_ERROR_NOT_INITIALIZED");
    assert_int_equal(cuGetErrorString((CUresult)998, &name), CUDA_ERROR_INVALID_VALUE); // NOLINT
    OK(cuInit(0));
    assert_int_equal(cuMemAlloc(&address, 1), CUDA_ERROR_INVALID_CONTEXT);
    open_device(0);
    OK(cuMemAlloc(&address, 1));
    OK(cuDevicePrimaryCtxRelease(0));
    assert_int_equal(cuMemAlloc(&address, 1), CUDA_ERROR_CONTEXT_IS_DESTROYED);
    assert_int_equal(cuDevicePrimaryCtxRelease(0), CUDA_ERROR_INVALID_CONTEXT);
}

static void contexts_form_a_stack(void)
{
    CUcontext second = open_device(1), first = open_device(0), seen;
    OK(cuCtxPushCurrent(second));
    OK(cuCtxPopCurrent(&seen));
    assert_ptr_equal(seen, second);
    OK(cuCtxGetCurrent(&seen));
    assert_ptr_equal(seen, first);
    OK(cuCtxSetCurrent(NULL));
    assert_int_equal(cuCtxPopCurrent(&seen), CUDA_ERROR_INVALID_CONTEXT);
}

static void synchronise(void)
{
    cuCtxSynchronize();
}

static void register_handler_then_open(void)
{
    atexit(synchronise);
    open_device(0);
}

static void open_then_register_handler(void)
{
    open_device(0);
    atexit(synchronise);
}

static void call_after_the_shutdown_fails_the_process(void)
{
    assert_int_equal(in_child(open_then_register_handler, ""), 0);
    capture_errors();
    int status = in_child(register_handler_then_open, "");
    assert_contains(captured_errors(), "cuCtxSynchronize: called after the driver shut down");
    assert_int_equal(status, EX_SOFTWARE);
}

static void assert_devices(int count, const char *const *names)
{
    int found, major;
    CUdevice device;
    char name[64];
    OK(cuInit(0));
    OK(cuDeviceGetCount(&found));
    assert_int_equal(found, count);
    for (int i = 0; i < count; i++) {
        OK(cuDeviceGet(&device, i));
        OK(cuDeviceGetName(name, sizeof name, device));
        assert_string_equal(name, names[i]);
        OK(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
        assert_int_equal(major, 9);
    }
    assert_int_equal(cuDeviceGet(&device, count), CUDA_ERROR_INVALID_DEVICE);
}

static void there_is_one_device_by_default(void)
{
    assert_devices(1, (const char *[]){"Software GPU 0"});
}

static void visible_devices_are_picked_by_index_or_uuid(void)
{
    assert_devices(2, (const char *[]){"Software GPU 2", "Software GPU 1"});
    CUuuid uuids[2];
    OK(cuDeviceGetUuid(&uuids[0], 0));
    OK(cuDeviceGetUuid(&uuids[1], 1));
    assert_memory_not_equal(&uuids[0], &uuids[1], sizeof(CUuuid));
}

static void initialisation_finds_no_device(void)
{
    assert_int_equal(cuInit(0), CUDA_ERROR_NO_DEVICE);
}

static void bad_variable_is_named(void)
{
    capture_errors();
    CUresult result = cuInit(0);
    assert_contains(captured_errors(), "SOFTGPU_");
    assert_int_equal(result, CUDA_ERROR_INVALID_VALUE);
}

static void each_device_has_its_own_memory(void)
{
    size_t left, total;
    CUdeviceptr address;
    open_device(1);
    allocate(2 << 20);
    open_device(0);
    CUdeviceptr most = allocate((2 << 20) - 8);
    OK(cuMemGetInfo(&left, &total));
    assert_int_equal(left, 8);
    assert_int_equal(total, 2 << 20);
    OK(cuDeviceTotalMem(&total, 1));
    assert_int_equal(total, 2 << 20);
    assert_int_equal(cuMemAlloc(&address, 9), CUDA_ERROR_OUT_OF_MEMORY);
    OK(cuMemFree(most));
    OK(cuMemAlloc(&address, 9));
}

static void injected_errors_start_at_their_call(void)
{
    CUdeviceptr address;
    open_device(0);
    OK(cuMemAlloc(&address, 4));
    OK(cuMemAlloc(&address, 4));
    assert_int_equal(cuMemAlloc(&address, 4), CUDA_ERROR_OUT_OF_MEMORY);
    assert_int_equal(cuMemAlloc(&address, 4), CUDA_ERROR_OUT_OF_MEMORY);
    assert_int_equal(start(append_digit(), 1, 1, NULL, address, 0),
                     CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
    assert_int_equal(cuCtxSynchronize(), CUDA_ERROR_ECC_UNCORRECTABLE);
    assert_int_equal(cuMemcpyHtoD(address, "", 1), CUDA_ERROR_ILLEGAL_ADDRESS);
    OK(cuMemcpyHtoDAsync(address, "", 1, NULL));
}

static void launch_is_checked_before_it_is_queued(void)
{
    open_device(0);
    CUfunction kernel = append_digit();
    void *parameters[] = {&(CUdeviceptr){allocate(4)}, &(int){0}};
    OK(cuLaunchKernel(kernel, 1, 1, 1, 8, 8, 1, 48 << 10, NULL, parameters, NULL));
    const CUresult refusals[] = {
        cuLaunchKernel(kernel, 0, 1, 1, 1, 1, 1, 0, NULL, parameters, NULL),
        cuLaunchKernel(kernel, 1, 1 << 16, 1, 1, 1, 1, 0, NULL, parameters, NULL),
        cuLaunchKernel(kernel, 1, 1, 1, 8, 9, 1, 0, NULL, parameters, NULL),
        cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 49 << 10, NULL, parameters, NULL),
        cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL)};
    for (int i = 0; i < COUNT(refusals); i++)
        assert_int_equal(refusals[i], CUDA_ERROR_INVALID_VALUE);
}

static void log_shows_copies_and_overlap(void)
{
    setenv("SOFTGPU_LOG", scratch_path("log"), true);
    open_device(1);
    void *pinned;
    OK(cuMemAllocHost(&pinned, 12));
    CUdeviceptr data = allocate(12);
    OK(cuMemcpyHtoDAsync(data, pinned, 12, new_stream(0)));
    OK(start(append_digit(), 2, 1, new_stream(0), data, 0));
    int_at(data);
    char *log = file_read(scratch_path("log"), NULL);
    assert_contains(log, arena_format(&scratch, "cuInit device=-1 result=0 pid=%d\n", getpid()));
    assert_contains(log, "\ncuMemcpyHtoDAsync device=1 stream=1 bytes=12 direction=HtoD "
                         "host=pinned ahead=0 pending=0 result=0 ");
    assert_contains(log, "\ncuLaunchKernel device=1 stream=2 kernel=append blocks=2 threads=1 "
                         "ahead=0 pending=1 result=0 ");
    assert_contains(log, "\ncuMemcpyDtoH device=1 stream=0 bytes=4 direction=DtoH host=pageable ");
    free(log);
}

static void print_order_of_nine_streams(void)
{
    open_device(0);
    CUfunction kernel = append_digit();
    CUdeviceptr data = upload(&(int){0}, sizeof(int));
    for (int digit = 1; digit <= 9; digit++)
        OK(start(kernel, 1, 1, new_stream(0), data, digit));
    print_error("%d", int_at(data));
}

static const char *order_with(const char *variables)
{
    capture_errors();
    int status = in_child(print_order_of_nine_streams, variables);
    const char *order = captured_errors();
    assert_int_equal(status, 0);
    return order;
}

static void seed_decides_the_order(void)
{
    assert_string_equal(order_with("SOFTGPU_SEED=5"), order_with("SOFTGPU_SEED=5"));
    assert_string_not_equal(order_with("SOFTGPU_SEED=5"), order_with("SOFTGPU_SEED=6"));
}

static void append_works(void)
{
    open_device(0);
    CUdeviceptr data = upload(&(int){4}, sizeof(int));
    OK(run(append_digit(), 1, 1, data, 2));
    assert_int_equal(int_at(data), 42);
}

static void load_finds_no_compiler(void)
{
    CUmodule module;
    open_device(0);
    assert_int_equal(cuModuleLoadData(&module, APPEND_DIGIT), CUDA_ERROR_JIT_COMPILER_NOT_FOUND);
}

static void cache_spares_the_compiler_and_survives_damage(void)
{
    setenv("SOFTGPU_CACHE", scratch_path("cache"), true);
    assert_int_equal(in_child(load_finds_no_compiler, "PATH=/dev/null"), 0);
    assert_int_equal(in_child(append_works, ""), 0);
    assert_int_equal(in_child(append_works, "PATH=/dev/null"), 0);
    glob_t entries;
    assert_int_equal(glob(scratch_path("cache/*"), 0, NULL, &entries), 0);
    assert_int_equal(entries.gl_pathc, 1);
    assert_true(file_write(entries.gl_pathv[0], "junk", 4));
    globfree(&entries);
    assert_int_equal(in_child(append_works, ""), 0);
    assert_int_equal(in_child(append_works, "SOFTGPU_CACHE=/dev/null/cache"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ALONE(calls_need_initialisation_and_a_context, ""),
        ALONE(contexts_form_a_stack, "SOFTGPU_DEVICES=2"),
        ALONE(call_after_the_shutdown_fails_the_process, ""),
        ALONE(there_is_one_device_by_default, ""),
        ALONE(visible_devices_are_picked_by_index_or_uuid,
              "SOFTGPU_DEVICES=3 CUDA_VISIBLE_DEVICES=2,GPU-01,7,0"),
        ALONE(initialisation_finds_no_device, "SOFTGPU_DEVICES=0"),
        ALONE(initialisation_finds_no_device, "CUDA_VISIBLE_DEVICES="),
        ALONE(initialisation_finds_no_device, "SOFTGPU_FAIL=cuInit"),
        ALONE(bad_variable_is_named, "SOFTGPU_DEVICES=17"),
        ALONE(bad_variable_is_named, "SOFTGPU_MEMORY_MB=1G"),
        ALONE(bad_variable_is_named, "SOFTGPU_FAIL=cuMalloc"),
        ALONE(bad_variable_is_named, "SOFTGPU_FAIL=cuMemAlloc:0"),
        ALONE(bad_variable_is_named, "SOFTGPU_FAIL=cuMemAlloc:1:BROKEN"),
        ALONE(bad_variable_is_named, "SOFTGPU_LOG=/dev/null/log"),
        ALONE(each_device_has_its_own_memory, "SOFTGPU_DEVICES=2 SOFTGPU_MEMORY_MB=2"),
        ALONE(injected_errors_start_at_their_call,
              "SOFTGPU_FAIL=cuMemAlloc:3,cuLaunchKernel,cuCtxSynchronize:1:214,"
              "cuMemcpyHtoD:1:CUDA_ERROR_ILLEGAL_ADDRESS"),
        ALONE(launch_is_checked_before_it_is_queued, ""),
        ALONE(log_shows_copies_and_overlap, "SOFTGPU_DEVICES=2"),
        ALONE(seed_decides_the_order, ""),
        ALONE(cache_spares_the_compiler_and_survives_damage, ""),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
