/* opens rank|zero: an MPI program that opens a GPU by that rule, and prints its rank, the GPU's
 * name and how many it sees. Each rank sends the next 64 bytes from the GPU and 8 from the host. */
#include <cuda.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

/* This MPI cannot read GPU memory, so the type leads from the GPU's address to the host's bytes. */
static void send_from_gpu(int next, int previous)
{
    static char out[64], in[64];
    CUdeviceptr memory;
    MPI_Datatype detour;
    cuMemAlloc(&memory, sizeof out);
    MPI_Type_create_hindexed_block(
        1, sizeof out, &(MPI_Aint){(MPI_Aint)((CUdeviceptr)out - memory)}, MPI_CHAR, &detour);
    MPI_Type_commit(&detour);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    MPI_Sendrecv((void *)memory, 1, detour, next, 0, in, sizeof in, MPI_CHAR, previous, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(in, 8, MPI_CHAR, next, 0, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Type_free(&detour);
}

int main(int argc, char **argv)
{
    int rank, size, count;
    char name[64];
    CUdevice device;
    CUcontext context;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (argc != 2 || cuInit(0) || cuDeviceGetCount(&count) ||
        cuDeviceGet(&device, strcmp(argv[1], "zero") == 0 ? 0 : rank % count) ||
        cuDevicePrimaryCtxRetain(&context, device) || cuCtxSetCurrent(context) ||
        cuDeviceGetName(name, sizeof name, device))
        return 1;
    printf("%d %s %d\n", rank, name, count);
    send_from_gpu((rank + 1) % size, (rank + size - 1) % size);
    return MPI_Finalize();
}
