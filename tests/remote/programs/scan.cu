/* A prefix sum by CUB. */
#include "check.h"

#include <cub/device/device_scan.cuh>

int main()
{
    /* Its blocks wait for each other, so a device that runs them in turn gets only one. */
    int blocks_run_together;
    OK(cudaDeviceGetAttribute(&blocks_run_together, cudaDevAttrCooperativeLaunch, 0));
    const int count = blocks_run_together ? 1 << 20 : 1000;
    static int values[1 << 20];
    for (int i = 0; i < count; i++)
        values[i] = i % 7;
    int *in = on_device(count, values), *out = on_device<int>(count);
    size_t bytes = 0;
    OK(cub::DeviceScan::ExclusiveSum(nullptr, bytes, in, out, count));
    OK(cub::DeviceScan::ExclusiveSum(on_device<char>(bytes), bytes, in, out, count));
    OK(cudaMemcpy(values, out, count * sizeof(int), cudaMemcpyDeviceToHost));
    for (int i = 0, sum = 0; i < count; sum += i++ % 7)
        EQUAL(values[i], sum);
    return right();
}
