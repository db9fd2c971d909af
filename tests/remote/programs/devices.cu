/* A value goes round every GPU, by copies between them. An argument says how many there must be. */
#include "check.h"

enum { MOST = 64, COUNT = 200000 };

__constant__ int step;

__global__ void advance(int *values)
{
    int &value = values[blockIdx.x * blockDim.x + threadIdx.x];
    value = 3 * value + step;
}

int main(int argc, char **argv)
{
    int devices, *values[MOST], expected = 0;
    OK(cudaGetDeviceCount(&devices));
    if (argc > 1)
        EQUAL(devices, atoi(argv[1]));
    EQUAL(cudaSetDevice(devices), cudaErrorInvalidDevice);
    cudaGetLastError();
    devices = devices < MOST ? devices : MOST;
    for (int i = 0; i < devices; i++) {
        int own = i + 1;
        OK(cudaSetDevice(i));
        values[i] = on_device<int>(COUNT);
        OK(cudaMemcpyToSymbol(step, &own, sizeof own));
    }
    cudaEvent_t done = nullptr;
    for (int i = 0; i < devices; i++) {
        const size_t bytes = COUNT * sizeof(int);
        OK(cudaSetDevice(i));
        if (i) {
            OK(cudaStreamWaitEvent(0, done));
            OK(cudaMemcpyPeerAsync(values[i], i, values[i - 1], i - 1, bytes));
        } else {
            OK(cudaMemset(values[i], 0, bytes));
        }
        advance<<<COUNT / 200, 200>>>(values[i]);
        OK(cudaEventCreate(&done));
        OK(cudaEventRecord(done));
    }
    OK(cudaDeviceSynchronize());
    for (int i = 0; i < devices; i++) {
        cudaPointerAttributes pointer;
        OK(cudaPointerGetAttributes(&pointer, values[i] + 1));
        EQUAL(pointer.device, i);
        EQUAL(fetched(values[i] + COUNT - 1), expected = 3U * expected + i + 1);
    }
    return right();
}
