/* A sum through dynamic shared memory, with the block size that the occupancy calculator gives. */
#include "check.h"

__global__ void sum(const unsigned *values, int count, unsigned long long *total)
{
    extern __shared__ unsigned partial[];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    partial[threadIdx.x] = i < count ? values[i] : 0;
    for (unsigned half = 512; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half && threadIdx.x + half < blockDim.x)
            partial[threadIdx.x] += partial[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        atomicAdd(total, partial[0]);
}

int main()
{
    const int count = 20001;
    static unsigned values[count];
    for (int i = 0; i < count; i++)
        values[i] = i;
    int blocks, threads;
    OK(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, sum, 4096));
    unsigned long long *total = on_device<unsigned long long>(1);
    OK(cudaMemset(total, 0, sizeof *total));
    sum<<<count / threads + 1, threads, threads * sizeof(unsigned)>>>(on_device(count, values),
                                                                      count, total);
    EQUAL(fetched(total), 20001LL * 20000 / 2);
    return right();
}
