/* A pipeline of three streams that events order, with pinned and stream-ordered memory. */
#include "check.h"

enum { PIECES = 8, PIECE = 4096 };

__global__ void triple(int *values)
{
    values[blockIdx.x * blockDim.x + threadIdx.x] *= 3;
}

static void CUDART_CB note_last(void *host)
{
    ((int *)host)[PIECES * PIECE] = ((int *)host)[PIECES * PIECE - 1];
}

int main()
{
    cudaStream_t up, work, down;
    cudaEvent_t start, end, step;
    int *host, *device;
    const size_t bytes = PIECE * sizeof(int);
    OK(cudaStreamCreateWithFlags(&up, cudaStreamNonBlocking));
    OK(cudaStreamCreateWithPriority(&work, cudaStreamNonBlocking, -1));
    OK(cudaStreamCreate(&down));
    OK(cudaEventCreate(&start));
    OK(cudaEventCreate(&end));
    OK(cudaEventCreateWithFlags(&step, cudaEventDisableTiming));
    OK(cudaMallocHost(&host, PIECES * bytes + sizeof(int)));
    OK(cudaMallocAsync(&device, PIECES * bytes, up));
    for (int i = 0; i < PIECES * PIECE; i++)
        host[i] = i;
    OK(cudaEventRecord(start, up));
    for (int at = 0; at < PIECES * PIECE; at += PIECE) {
        OK(cudaMemcpyAsync(device + at, host + at, bytes, cudaMemcpyHostToDevice, up));
        OK(cudaEventRecord(step, up));
        OK(cudaStreamWaitEvent(work, step));
        triple<<<PIECE / 256, 256, 0, work>>>(device + at);
        OK(cudaEventRecord(step, work));
        OK(cudaStreamWaitEvent(down, step));
        OK(cudaMemcpyAsync(host + at, device + at, bytes, cudaMemcpyDeviceToHost, down));
    }
    OK(cudaEventRecord(end, down));
    cudaError_t state;
    while ((state = cudaEventQuery(end)) == cudaErrorNotReady)
        continue;
    OK(state);
    for (int i = 0; i < PIECES * PIECE; i++)
        EQUAL(host[i], 3 * i);
    float milliseconds = 0;
    OK(cudaEventElapsedTime(&milliseconds, start, end));
    EQUAL(milliseconds > 0, true);

    triple<<<PIECES * PIECE / 256, 256, 0, down>>>(device);
    OK(cudaMemcpyAsync(host, device, PIECES * bytes, cudaMemcpyDeviceToHost, down));
    OK(cudaLaunchHostFunc(down, note_last, host));
    OK(cudaFreeAsync(device, down));
    OK(cudaStreamSynchronize(down));
    EQUAL(host[PIECES * PIECE], 9 * (PIECES * PIECE - 1));
    OK(cudaStreamDestroy(down));
    OK(cudaEventDestroy(step));
    OK(cudaFreeHost(host));
    return right();
}
