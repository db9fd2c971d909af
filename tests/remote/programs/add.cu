/* Vector addition, with parameters of mixed sizes, and the errors that a launch tells at once. */
#include "check.h"

struct terms {
    char small;
    double large;
    int many[100];
};

__global__ void add(char bias, const int *a, terms terms, const int *b, int *sum, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        sum[i] = a[i] + b[i] + bias + terms.small + (int)terms.large + terms.many[99];
}

int main()
{
    const int count = 300000;
    static int a[count], b[count], sum[count];
    for (int i = 0; i < count; i++) {
        a[i] = i;
        b[i] = 2 * i;
    }
    terms terms = {2, 30, {}};
    terms.many[99] = 400;
    cudaDeviceProp device;
    OK(cudaGetDeviceProperties(&device, 0));
    EQUAL(device.warpSize, 32);
    int *result = on_device<int>(count), *x = on_device(count, a), *y = on_device(count, b);
    add<<<1, device.maxThreadsPerBlock + 1>>>(1, x, terms, y, result, count);
    EQUAL(cudaGetLastError() != cudaSuccess, true);
    add<<<(count + 255) / 256, 256>>>(1, x, terms, y, result, count);
    OK(cudaMemcpy(sum, result, sizeof sum, cudaMemcpyDefault));
    for (int i = 0; i < count; i++)
        EQUAL(sum[i], 3 * i + 433);
    OK(cudaFree(result));

    OK(cudaDeviceReset());
    result = on_device(1, a + 7);
    add<<<1, 1>>>(0, result, terms, result, result, 1);
    EQUAL(fetched(result), 14 + 432);
    return right();
}
