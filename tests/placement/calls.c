/* Makes every kind of MPI call on 4 ranks. record.sh has the traffic that each must leave.
 * Within a kind, sizes are distinct powers of two wherever they can be, so a sum names its terms.
 */
#include <mpi.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

static char out[1 << 16], in[1 << 16];
static int rank;

static void send_by_each_mode(void)
{
    MPI_Request requests[2];
    MPI_Datatype strided;
    MPI_Type_vector(2, 1, 5, MPI_INT, &strided);
    MPI_Type_commit(&strided);
    if (rank == 0) {
        MPI_Send(out, 1, MPI_CHAR, 1, 0, WORLD);
        MPI_Ssend(out, 1, MPI_SHORT, 1, 0, WORLD);
        MPI_Isend(out, 1, MPI_INT, 1, 0, WORLD, &requests[0]);
        MPI_Issend(out, 1, strided, 1, 0, WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        PMPI_Send(out, 16, MPI_CHAR, 1, 0, WORLD); /* as Fortran's binding does */
        MPI_Send(out, 999, MPI_CHAR, MPI_PROC_NULL, 0, WORLD);
    }
    for (int i = 0; rank == 1 && i < 5; i++)
        MPI_Recv(in, 16, MPI_BYTE, 0, 0, WORLD, IGNORE);
    if (rank >= 2)
        MPI_Sendrecv_replace(in, 32, MPI_CHAR, 5 - rank, 0, 5 - rank, 0, WORLD, IGNORE);
    MPI_Type_free(&strided);
}

/* The second request is likely to get the first one's handle. */
static void send_persistently(void)
{
    MPI_Request request;
    for (int sender = 1; sender <= 2 && (rank == 1 || rank == 2); sender++) {
        if (rank == sender)
            MPI_Send_init(out, 100 * sender, MPI_CHAR, 3 - rank, 0, WORLD, &request);
        else
            MPI_Recv_init(in, 100 * sender, MPI_CHAR, 3 - rank, 0, WORLD, &request);
        for (int i = 0; i < 3; i++) {
            (void)(i ? MPI_Start(&request) : MPI_Startall(1, &request));
            MPI_Wait(&request, IGNORE);
        }
        MPI_Request_free(&request);
    }
}

/* The halves are {2, 0} and {3, 1}, in that order. */
static void use_other_communicators(void)
{
    MPI_Comm half, across;
    MPI_Comm_split(WORLD, rank % 2, -rank, &half);
    if (rank == 3)
        MPI_Send(out, 64, MPI_CHAR, 1, 0, half);
    if (rank == 1)
        MPI_Recv(in, 64, MPI_CHAR, 0, 0, half, IGNORE);
    MPI_Bcast(in, 1, MPI_CHAR, 0, half);
    MPI_Intercomm_create(half, 0, WORLD, 3 - rank % 2, 7, &across);
    if (rank == 0)
        MPI_Send(out, 128, MPI_CHAR, 0, 0, across);
    if (rank == 3)
        MPI_Recv(in, 128, MPI_CHAR, 1, 0, across, IGNORE);
    MPI_Bcast(in, 2, MPI_CHAR, rank % 2 ? 1 : rank == 0 ? MPI_ROOT : MPI_PROC_NULL, across);
    MPI_Comm_free(&across);
    MPI_Comm_free(&half);
}

static void use_collectives(void)
{
    MPI_Request request;
    MPI_Comm line;
    int counts[4], received[4], offsets[4] = {0, 4096, 8192, 12288};
    MPI_Allreduce(MPI_IN_PLACE, in, 2, MPI_INT, MPI_MAX, WORLD);
    MPI_Iallgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 8, MPI_CHAR, WORLD, &request);
    MPI_Wait(&request, IGNORE);
    MPI_Reduce(out, in, 4, MPI_INT, MPI_MAX, 2, WORLD);
    MPI_Gather(rank == 3 ? MPI_IN_PLACE : out, 32, rank == 3 ? MPI_DATATYPE_NULL : MPI_CHAR, in, 32,
               MPI_CHAR, 3, WORLD);
    MPI_Scatter(out, 64, rank == 1 ? MPI_CHAR : MPI_DATATYPE_NULL, in, 64, MPI_CHAR, 1, WORLD);
    MPI_Scan(out, in, 32, MPI_INT, MPI_MAX, WORLD);
    MPI_Reduce_scatter_block(out, in, 64, MPI_INT, MPI_MAX, WORLD);
    for (int other = 0; other < 4; other++) {
        counts[other] = 1024 * other;
        received[other] = 1024 * rank;
    }
    MPI_Alltoallv(out, counts, offsets, MPI_CHAR, in, received, offsets, MPI_CHAR, WORLD);
    MPI_Cart_create(WORLD, 1, (int[]){4}, (int[]){0}, 0, &line);
    MPI_Neighbor_alltoall(out, 512, MPI_CHAR, in, 512, MPI_CHAR, line);
    MPI_Comm_free(&line);
}

static void use_a_window(void)
{
    MPI_Comm reversed;
    MPI_Win window;
    char *memory;
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    MPI_Win_allocate(4096, 1, MPI_INFO_NULL, reversed, (void *)&memory, &window);
    MPI_Win_fence(0, window);
    if (rank == 0) {
        MPI_Put(out, 16, MPI_CHAR, 0, 0, 16, MPI_CHAR, window);
        MPI_Accumulate(out, 8, MPI_INT, 0, 64, 8, MPI_INT, MPI_SUM, window);
        MPI_Get(in, 64, MPI_CHAR, 1, 0, 64, MPI_CHAR, window);
        MPI_Fetch_and_op(out, in + 64, MPI_INT, 2, 0, MPI_NO_OP, window);
    }
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    MPI_Comm_free(&reversed);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    send_by_each_mode();
    send_persistently();
    use_other_communicators();
    use_collectives();
    use_a_window();
    return MPI_Finalize();
}
