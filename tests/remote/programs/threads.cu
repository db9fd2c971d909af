/* Threads that each work in their own default stream. It is built with --default-stream per-thread.
 */
#include "check.h"

#include <pthread.h>

enum { THREADS = 4, ROUNDS = 50 };

__global__ void add(long *total, long amount)
{
    *total += amount;
}

static void *work(void *argument)
{
    long amount = (long)argument, *total = on_device<long>(1), *seen;
    OK(cudaMallocHost(&seen, sizeof *seen));
    OK(cudaMemset(total, 0, sizeof *total));
    for (int round = 1; round <= ROUNDS; round++) {
        add<<<1, 1>>>(total, amount);
        OK(cudaMemcpyAsync(seen, total, sizeof *seen, cudaMemcpyDeviceToHost));
        OK(cudaStreamSynchronize(cudaStreamPerThread));
        EQUAL(*seen, round * amount);
    }
    OK(cudaFree(total));
    OK(cudaFreeHost(seen));
    return nullptr;
}

int main()
{
    pthread_t threads[THREADS];
    for (long i = 0; i < THREADS; i++)
        OK(pthread_create(&threads[i], nullptr, work, (void *)(i + 1)));
    for (pthread_t thread : threads)
        OK(pthread_join(thread, nullptr));
    return right();
}
