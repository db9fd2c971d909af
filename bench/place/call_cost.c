/* Prints the nanoseconds of CPU that a small message to this rank itself takes, at best. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

enum { CALLS = 100000, TRIES = 15 };

int main(int argc, char **argv)
{
    MPI_Comm copy;
    double out = 1, in, best = 1e9;
    MPI_Init(&argc, &argv);
    MPI_Comm_dup(MPI_COMM_SELF, &copy);
    for (int attempt = 0; attempt < TRIES; attempt++) {
        clock_t start = clock();
        for (int i = 0; i < CALLS; i++)
            MPI_Sendrecv(&out, 1, MPI_DOUBLE, 0, 0, &in, 1, MPI_DOUBLE, 0, 0, copy,
                         MPI_STATUS_IGNORE);
        double each = 1e9 * (double)(clock() - start) / CLOCKS_PER_SEC / CALLS;
        best = each < best ? each : best;
    }
    printf("%.0f\n", best);
    return MPI_Finalize();
}
