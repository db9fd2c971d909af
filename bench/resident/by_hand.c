/* The same steps in MPI: rank 0 deals out slabs, neighbours swap halos, and the slabs come back. */
#include "cube.h"

#include <mpi.h>

struct slab {
    int first, planes; /* with its two halos */
};

static struct slab slab_of(int side, int rank, int ranks)
{
    int first = (side - 2) * rank / ranks;
    return (struct slab){first, (side - 2) * (rank + 1) / ranks - first + 2};
}

static void swap_halos(double *values, int planes, int plane, int rank, int ranks)
{
    int below = rank ? rank - 1 : MPI_PROC_NULL,
        above = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
    MPI_Request requests[4];
    MPI_Irecv(values, plane, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(values + (long)(planes - 1) * plane, plane, MPI_DOUBLE, above, 0, MPI_COMM_WORLD,
              &requests[1]);
    MPI_Isend(values + plane, plane, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(values + (long)(planes - 2) * plane, plane, MPI_DOUBLE, above, 0, MPI_COMM_WORLD,
              &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int side = size_or(USUAL_SIDE, argc, argv), plane = side * side,
              planes = slab_of(side, rank, ranks).planes;
    const size_t cells = (size_t)(rank ? planes : side) * plane;
    double *from = rank ? allocate(cells, sizeof *from) : seeded_cube(cells),
           *to = allocate(cells, sizeof *to);
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    for (int other = 1; !rank && other < ranks; other++) {
        struct slab slab = slab_of(side, other, ranks);
        MPI_Send(from + (long)slab.first * plane, slab.planes * plane, MPI_DOUBLE, other, 0,
                 MPI_COMM_WORLD);
    }
    if (rank)
        MPI_Recv(from, planes * plane, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int step = 0; step < STEPS; step++) {
        diffuse(planes, side, from, to);
        swap_halos(to, planes, plane, rank, ranks);
        double *swap = from;
        from = to;
        to = swap;
    }
    if (rank)
        MPI_Send(from + plane, (planes - 2) * plane, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
    for (int other = 1; !rank && other < ranks; other++) {
        struct slab slab = slab_of(side, other, ranks);
        MPI_Recv(from + (slab.first + 1L) * plane, (slab.planes - 2) * plane, MPI_DOUBLE, other, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    if (!rank) {
        fprintf(stderr, "%f\n", MPI_Wtime() - start);
        print_checksum(from, cells * sizeof *from);
    }
    free(from);
    free(to);
    MPI_Finalize();
    return 0;
}
