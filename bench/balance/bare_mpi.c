/* Prints the microseconds that a broadcast and a reduction of one number take. */
#include <mpi.h>
#include <stdio.h>

enum { TIMES = 100000 };

int main(int argc, char **argv)
{
    int rank;
    long value = 1, sum;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double start = 0;
    for (int i = -100; i < TIMES; i++) {
        start = i ? start : MPI_Wtime();
        MPI_Bcast(&value, 1, MPI_LONG, 0, MPI_COMM_WORLD);
        MPI_Reduce(&value, &sum, 1, MPI_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("%.3f\n", 1e6 * (MPI_Wtime() - start) / TIMES);
    return MPI_Finalize();
}
