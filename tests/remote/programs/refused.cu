/* What cannot work through a server. The argument picks one, and each must fail at once. */
#include "check.h"

#include <string.h>

__managed__ int shared_value;

__global__ void mark(int *place)
{
    *place = 1;
}

int main(int, char **argv)
{
    int *memory;
    cudaGraph_t graph;
    if (strcmp(argv[1], "variable") == 0)
        return shared_value;
    if (strcmp(argv[1], "managed") == 0)
        cudaMallocManaged(&memory, sizeof *memory);
    if (strcmp(argv[1], "graph") == 0)
        cudaGraphCreate(&graph, 0);
    if (strcmp(argv[1], "mapped") == 0)
        cudaHostAlloc(&memory, sizeof *memory, cudaHostAllocMapped);
    if (strcmp(argv[1], "pinned") == 0) {
        OK(cudaMallocHost(&memory, sizeof *memory));
        mark<<<1, 1>>>(memory);
    }
    EQUAL(cudaGetLastError(), cudaErrorNotSupported);
    return right();
}
