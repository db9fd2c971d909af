/* When queued work runs: late enough that each missing synchronisation gives a wrong result. */
#include "test/harness.h"

#include <pthread.h>

static CUdeviceptr new_zero(void)
{
    return upload(&(int){0}, sizeof(int));
}

static int *pinned_int(int value)
{
    int *pinned;
    OK(cuMemHostAlloc((void **)&pinned, sizeof *pinned, CU_MEMHOSTALLOC_PORTABLE));
    assert_int_equal(*pinned, POISONED);
    *pinned = value;
    return pinned;
}

static CUevent recorded(CUstream stream, unsigned flags)
{
    CUevent event;
    OK(cuEventCreate(&event, flags));
    OK(cuEventRecord(event, stream));
    return event;
}

static void result_arrives_only_with_the_stream_synchronisation(void **state)
{
    (void)state;
    CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
    CUdeviceptr data = new_zero();
    int *result = pinned_int(-1);
    OK(start(append_digit(), 1, 1, stream, data, 7));
    OK(cuMemcpyDtoHAsync(result, data, sizeof *result, stream));
    assert_int_equal(*result, -1);
    OK(cuStreamSynchronize(stream));
    assert_int_equal(*result, 7);
}

static void second_stream_sees_the_first_only_through_an_event(void **state)
{
    (void)state;
    CUfunction kernel = append_digit();
    for (int waits = 0; waits < 2; waits++) {
        CUstream first = new_stream(CU_STREAM_NON_BLOCKING), second = new_stream(0);
        CUdeviceptr data = new_zero();
        OK(start(kernel, 1, 1, first, data, 1));
        CUevent event = recorded(first, CU_EVENT_DISABLE_TIMING);
        OK(start(kernel, 1, 1, first, data, 9));
        if (waits)
            OK(cuStreamWaitEvent(second, event, 0));
        OK(cuEventDestroy(event));
        OK(start(kernel, 1, 1, second, data, 2));
        assert_int_equal(int_at(data), waits ? 12 : 2);
    }
}

static void unordered_streams_run_in_either_order(void **state)
{
    (void)state;
    CUfunction kernel = append_digit();
    CUstream first = new_stream(0), second = new_stream(0);
    int in_order = 0, reversed = 0;
    for (int i = 0; i < 40; i++) {
        CUdeviceptr data = new_zero();
        OK(start(kernel, 1, 1, first, data, 1));
        OK(start(kernel, 1, 1, second, data, 2));
        in_order += int_at(data) == 12;
        reversed += int_at(data) == 21;
    }
    assert_int_equal(in_order + reversed, 40);
    assert_in_range(reversed, 1, 39);
}

static void pinned_source_is_read_late_and_pageable_at_once(void **state)
{
    (void)state;
    CUdeviceptr from_pinned = new_zero(), from_pageable = new_zero();
    int *pinned = pinned_int(1), pageable = 1;
    OK(cuMemcpyHtoDAsync(from_pinned, pinned, sizeof(int), NULL));
    OK(cuMemcpyHtoDAsync(from_pageable, &pageable, sizeof(int), NULL));
    *pinned = pageable = 2;
    assert_int_equal(int_at(from_pinned), 2);
    assert_int_equal(int_at(from_pageable), 1);
}

static void blocking_upload_of_pageable_memory_lands_late(void **state)
{
    (void)state;
    CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
    CUdeviceptr data = new_zero();
    int seen;
    OK(cuMemcpyHtoD(data, &(int){5}, sizeof(int)));
    OK(cuMemcpyDtoHAsync(&seen, data, sizeof seen, stream));
    assert_int_equal(seen, 0);
    OK(cuMemcpyHtoD(data, pinned_int(6), sizeof(int)));
    OK(cuMemcpyDtoHAsync(&seen, data, sizeof seen, stream));
    assert_int_equal(seen, 6);
}

static void legacy_stream_orders_blocking_streams_only(void **state)
{
    (void)state;
    CUfunction kernel = append_digit();
    CUdeviceptr data = new_zero();
    OK(start(kernel, 1, 1, new_stream(CU_STREAM_NON_BLOCKING), data, 4));
    OK(start(kernel, 1, 1, new_stream(0), data, 1));
    OK(start(kernel, 1, 1, CU_STREAM_LEGACY, data, 2));
    OK(start(kernel, 1, 1, new_stream(0), data, 3));
    assert_int_equal(int_at(data), 123);
    OK(cuCtxSynchronize());
    assert_int_equal(int_at(data), 1234);
}

static void first_query_is_not_ready_but_polling_ends(void **state)
{
    (void)state;
    CUstream stream = new_stream(0);
    CUdeviceptr data = new_zero();
    int *result = pinned_int(-1);
    OK(cuStreamQuery(stream));
    OK(cuMemsetD8Async(data, 1, sizeof(int), stream));
    OK(cuMemcpyDtoHAsync(result, data, sizeof(int), stream));
    CUevent event = recorded(stream, 0);
    assert_int_equal(cuStreamQuery(stream), CUDA_ERROR_NOT_READY);
    assert_int_equal(*result, -1);
    for (int polls = 0; cuEventQuery(event) == CUDA_ERROR_NOT_READY; polls++)
        assert_in_range(polls, 0, 3);
    assert_int_equal(*result, 0x01010101);
    OK(cuStreamQuery(stream));
}

static void elapsed_time_needs_two_finished_timed_events(void **state)
{
    (void)state;
    float ms = -1;
    CUevent unused, first = recorded(NULL, 0), untimed = recorded(NULL, CU_EVENT_DISABLE_TIMING);
    OK(cuMemsetD8Async(allocate(1 << 20), 0, 1 << 20, NULL));
    CUevent last = recorded(NULL, 0);
    OK(cuEventCreate(&unused, 0));
    OK(cuEventQuery(unused));
    assert_int_equal(cuEventElapsedTime(&ms, first, last), CUDA_ERROR_NOT_READY);
    OK(cuEventSynchronize(last));
    assert_int_equal(cuEventElapsedTime(&ms, first, untimed), CUDA_ERROR_INVALID_HANDLE);
    assert_int_equal(cuEventElapsedTime(&ms, first, unused), CUDA_ERROR_INVALID_HANDLE);
    OK(cuEventElapsedTime(&ms, first, last));
    assert_true(ms > 0);
}

static void destroyed_stream_still_does_its_work(void **state)
{
    (void)state;
    CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
    CUdeviceptr data = new_zero();
    OK(start(append_digit(), 1, 1, stream, data, 3));
    OK(cuStreamDestroy(stream));
    assert_int_equal(cuStreamSynchronize(stream), CUDA_ERROR_INVALID_HANDLE);
    OK(cuCtxSynchronize());
    assert_int_equal(int_at(data), 3);
}

static void freeing_waits_for_the_work_that_uses_it(void **state)
{
    (void)state;
    CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
    CUdeviceptr first = new_zero(), second = new_zero();
    int *pinned = pinned_int(8);
    OK(cuMemcpyHtoDAsync(first, pinned, sizeof(int), stream));
    OK(cuMemFreeHost(pinned));
    OK(cuMemcpyDtoDAsync(second, first, sizeof(int), stream));
    OK(cuMemFree(first));
    assert_int_equal(int_at(second), 8);
}

static void full_queue_runs_its_oldest_work(void **state)
{
    (void)state;
    CUdeviceptr data = new_zero();
    int *result = pinned_int(-1);
    for (int i = 0; i < 3000; i++)
        OK(cuMemcpyDtoHAsync(result, data, sizeof(int), NULL));
    assert_int_equal(*result, 0);
}

/* Off the main thread a failed assertion cannot be reported, so errors are only counted. */
static void *append_many(void *context)
{
    CUmodule module = NULL;
    CUfunction kernel = NULL;
    CUstream stream = NULL;
    CUdeviceptr data = 0;
    bool failed = cuCtxSetCurrent(context) || cuModuleLoadData(&module, APPEND_DIGIT) ||
                  cuModuleGetFunction(&kernel, module, "append") || cuStreamCreate(&stream, 0);
    for (int i = 0, result; i < 300 && !failed; i++)
        failed = cuMemAlloc(&data, sizeof i) || cuMemcpyHtoDAsync(data, &i, sizeof i, stream) ||
                 start(kernel, 1, 1, stream, data, 5) || cuMemcpyDtoH(&result, data, sizeof i) ||
                 cuMemFree(data) || result != 10 * i + 5;
    return failed || cuModuleUnload(module) ? NULL : context;
}

static void threads_share_two_devices(void)
{
    CUcontext contexts[] = {open_device(0), open_device(1)};
    pthread_t threads[6];
    for (int i = 0; i < COUNT(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, append_many, contexts[i % 2]), 0);
    for (int i = 0; i < COUNT(threads); i++) {
        void *context;
        pthread_join(threads[i], &context);
        assert_ptr_equal(context, contexts[i % 2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        /* This comes first, as a child inherits the variables that the driver has read. */
        ALONE(threads_share_two_devices, "SOFTGPU_DEVICES=2"),
        ON_GPU(result_arrives_only_with_the_stream_synchronisation),
        ON_GPU(second_stream_sees_the_first_only_through_an_event),
        ON_GPU(unordered_streams_run_in_either_order),
        ON_GPU(pinned_source_is_read_late_and_pageable_at_once),
        ON_GPU(blocking_upload_of_pageable_memory_lands_late),
        ON_GPU(legacy_stream_orders_blocking_streams_only),
        ON_GPU(first_query_is_not_ready_but_polling_ends),
        ON_GPU(elapsed_time_needs_two_finished_timed_events),
        ON_GPU(destroyed_stream_still_does_its_work),
        ON_GPU(freeing_waits_for_the_work_that_uses_it),
        ON_GPU(full_queue_runs_its_oldest_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
