/* A filter whose taps are in __constant__ memory, with a __device__ counter. */
#include "check.h"

__constant__ int taps[3] = {1, 1, 1};
__device__ int calls = 100;

__global__ void filter(const int *in, int *out)
{
    int i = threadIdx.x;
    out[i] = taps[0] * in[i] + taps[1] * in[i + 1] + taps[2] * in[i + 2];
    atomicAdd(&calls, 1);
}

int main()
{
    int in[34], out[32], last[2] = {10, 100}, counted, *counter;
    for (int i = 0; i < 34; i++)
        in[i] = i * i;
    int *result = on_device<int>(32);
    OK(cudaMemcpyToSymbol(taps, last, sizeof last, sizeof(int)));
    EQUAL(cudaMemcpyToSymbol(taps, last, sizeof last, 2 * sizeof(int)), cudaErrorInvalidValue);
    EQUAL(cudaGetLastError(), cudaErrorInvalidValue);
    filter<<<1, 32>>>(on_device(34, in), result);
    OK(cudaMemcpy(out, result, sizeof out, cudaMemcpyDeviceToHost));
    for (int i = 0; i < 32; i++)
        EQUAL(out[i], in[i] + 10 * in[i + 1] + 100 * in[i + 2]);
    OK(cudaMemcpyFromSymbol(&counted, calls, sizeof counted));
    EQUAL(counted, 132);
    OK(cudaGetSymbolAddress((void **)&counter, calls));
    OK(cudaMemset(counter, 0, sizeof *counter));
    EQUAL(fetched(counter), 0);
    return right();
}
