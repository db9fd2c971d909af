/* Copies of boxes, their documented checks, and memory on two devices. */
#include "test/harness.h"

enum { PITCH = 8, HEIGHT = 5, DEPTH = 4, BYTES = PITCH * HEIGHT * DEPTH };

/* Each byte holds its own offset. */
static CUdeviceptr numbered_array(void)
{
    unsigned char bytes[BYTES];
    for (int i = 0; i < BYTES; i++)
        bytes[i] = i;
    return upload(bytes, BYTES);
}

/* The 2 x 2 x 2 box in the array's far corner. */
static const unsigned char CORNER[] = {110, 111, 118, 119, 150, 151, 158, 159};
#define FROM_CORNER(array)                                                                         \
    .srcMemoryType = CU_MEMORYTYPE_DEVICE, .srcDevice = (array), .srcXInBytes = 6, .srcY = 3,      \
    .srcZ = 2, .srcPitch = PITCH, .srcHeight = HEIGHT, .dstPitch = 2, .dstHeight = 2,              \
    .WidthInBytes = 2, .Height = 2, .Depth = 2

static void rows_go_to_their_pitch(void)
{
    open_device(0);
    CUdeviceptr array = upload("..........", 11);
    CUDA_MEMCPY2D rows = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                          .srcHost = "ab-cd",
                          .srcPitch = 3,
                          .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                          .dstDevice = array,
                          .dstXInBytes = 1,
                          .dstY = 1,
                          .dstPitch = 3,
                          .WidthInBytes = 2,
                          .Height = 2};
    OK(cuMemcpy2DAsync(&rows, NULL));
    assert_string_equal(download(array, 11), "....ab.cd.");
    rows.dstXInBytes = 2;
    assert_int_equal(cuMemcpy2DAsync(&rows, NULL), CUDA_ERROR_INVALID_VALUE);
}

static void box_must_fit_its_pitch_height_and_allocation(void)
{
    open_device(0);
    unsigned char got[sizeof CORNER];
    const CUDA_MEMCPY3D good = {FROM_CORNER(numbered_array()), .dstMemoryType = CU_MEMORYTYPE_HOST,
                                .dstHost = got};
    OK(cuMemcpy3DAsync(&good, NULL));
    assert_memory_equal(got, CORNER, sizeof CORNER);

    CUDA_MEMCPY3D bad[] = {good, good, good, good, good, good, good, good};
    bad[0].srcXInBytes++;
    bad[1].srcY++;
    bad[2].srcZ++;
    bad[3].srcZ = SIZE_MAX;
    bad[4].dstHeight = 0;
    bad[5].dstPitch = 1UL << 31;
    bad[6].srcLOD = 1;
    bad[7].dstMemoryType = CU_MEMORYTYPE_ARRAY;
    for (int i = 0; i < COUNT(bad); i++)
        assert_int_equal(cuMemcpy3DAsync(&bad[i], NULL), CUDA_ERROR_INVALID_VALUE);
}

static void copy_must_stay_inside_its_allocations(void)
{
    open_device(0);
    CUdeviceptr array = numbered_array();
    char host[BYTES + 1], *pinned;
    OK(cuMemAllocHost((void **)&pinned, 4));
    OK(cuMemcpyDtoH(pinned, array + BYTES - 4, 4));
    assert_int_equal(cuMemcpyDtoH(pinned + 1, array, 4), CUDA_ERROR_INVALID_VALUE);
    assert_int_equal(cuMemcpyDtoH(host, array, BYTES + 1), CUDA_ERROR_INVALID_VALUE);
    assert_int_equal(cuMemcpyDtoD(array, (uintptr_t)host, 1), CUDA_ERROR_INVALID_VALUE);
    assert_int_equal(cuMemsetD8Async(array + 1, 0, BYTES, NULL), CUDA_ERROR_INVALID_VALUE);
    assert_int_equal(cuMemFree(array + 1), CUDA_ERROR_INVALID_VALUE);
    assert_int_equal(cuMemFreeHost(host), CUDA_ERROR_INVALID_VALUE);
    OK(cuMemFree(array));
    assert_int_equal(cuMemFree(array), CUDA_ERROR_INVALID_VALUE);
}

static void peer_copies_need_the_right_contexts_but_no_peer_access(void)
{
    CUcontext there = open_device(1);
    CUdeviceptr array = numbered_array();
    CUcontext here = open_device(0);
    int can = 1;
    OK(cuDeviceCanAccessPeer(&can, 0, 1));
    assert_false(can);
    assert_int_equal(cuCtxEnablePeerAccess(there, 0), CUDA_ERROR_PEER_ACCESS_UNSUPPORTED);

    CUdeviceptr near = allocate(sizeof CORNER);
    CUDA_MEMCPY3D_PEER box = {FROM_CORNER(array), .srcContext = there, .dstContext = here,
                              .dstMemoryType = CU_MEMORYTYPE_DEVICE, .dstDevice = near};
    OK(cuMemcpy3DPeerAsync(&box, NULL));
    assert_memory_equal(download(near, sizeof CORNER), CORNER, sizeof CORNER);
    OK(cuMemcpyPeerAsync(near, here, array + 1, there, 4, NULL));
    assert_int_equal(int_at(near), 0x04030201);
    assert_int_equal(cuMemcpyPeerAsync(near, here, array, here, 4, NULL), CUDA_ERROR_INVALID_VALUE);
    assert_int_equal(cuMemcpyPeerAsync(near, NULL, array, there, 4, NULL),
                     CUDA_ERROR_INVALID_CONTEXT);
}

static void kernel_needs_peer_access_in_its_own_direction(void)
{
    CUcontext there = open_device(1);
    CUdeviceptr far = upload(&(int){1}, sizeof(int));
    open_device(0);
    CUdeviceptr near = allocate(sizeof(int));
    CUfunction of_here = append_digit();
    OK(cuCtxEnablePeerAccess(there, 0));
    assert_int_equal(cuCtxEnablePeerAccess(there, 0), CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED);
    OK(run(of_here, 1, 1, far, 2));
    assert_int_equal(int_at(far), 12);
    OK(cuCtxSetCurrent(there));
    assert_int_equal(run(of_here, 1, 1, far, 2), CUDA_ERROR_INVALID_HANDLE);
    assert_int_equal(run(append_digit(), 1, 1, near, 2), CUDA_ERROR_ILLEGAL_ADDRESS);
}

static void event_is_recorded_at_home_and_awaited_anywhere(void)
{
    CUevent event;
    open_device(1);
    CUdeviceptr far = upload(&(int){1}, sizeof(int));
    OK(start(append_digit(), 1, 1, NULL, far, 2));
    OK(cuEventCreate(&event, 0));
    OK(cuEventRecord(event, NULL));
    open_device(0);
    assert_int_equal(cuEventRecord(event, NULL), CUDA_ERROR_INVALID_HANDLE);
    assert_int_equal(int_at(far), 1);
    OK(cuStreamWaitEvent(NULL, event, 0));
    assert_int_equal(int_at(far), 12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ALONE(rows_go_to_their_pitch, ""),
        ALONE(box_must_fit_its_pitch_height_and_allocation, ""),
        ALONE(copy_must_stay_inside_its_allocations, ""),
        ALONE(peer_copies_need_the_right_contexts_but_no_peer_access,
              "SOFTGPU_DEVICES=2 SOFTGPU_PEER=0"),
        ALONE(kernel_needs_peer_access_in_its_own_direction, "SOFTGPU_DEVICES=2"),
        ALONE(event_is_recorded_at_home_and_awaited_anywhere, "SOFTGPU_DEVICES=2"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
