/* The transport table on MPI. */
#include "base/common.h"
#include "base/status.h"

#include <mpi.h>
#include <stdlib.h>
#include <yoke/transport.h>

enum { TAG = 1, COPY_TAG = 2 };

static MPI_Datatype unit;
static MPI_Request *sends; /* one for each rank */
static MPI_Request *copies;
static int copy_count, copy_capacity;

static bool start(int *rank, int *size, struct yoke_status *status)
{
    int threading;
    if (MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &threading) != MPI_SUCCESS)
        return status_fail(status, "MPI did not start");
    MPI_Comm_rank(MPI_COMM_WORLD, rank);
    MPI_Comm_size(MPI_COMM_WORLD, size);
    if (threading < MPI_THREAD_SERIALIZED) {
        MPI_Finalize();
        return status_fail(status, "this MPI cannot be called from more than one thread");
    }
    MPI_Type_contiguous(YOKE_MESSAGE_UNIT, MPI_BYTE, &unit);
    MPI_Type_commit(&unit);
    sends = (MPI_Request *)calloc((size_t)*size, sizeof(MPI_Request));
    if (!sends)
        return status_fail(status, "out of memory");
    for (int i = 0; i < *size; i++)
        sends[i] = MPI_REQUEST_NULL;
    return true;
}

static void stop(void)
{
    MPI_Type_free(&unit);
    MPI_Finalize();
}

static void abort_job(int exit_status)
{
    MPI_Abort(MPI_COMM_WORLD, exit_status);
}

static void gather(const void *mine, void *all, size_t bytes)
{
    MPI_Allgather(mine, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, MPI_COMM_WORLD);
}

static void start_send(int rank, const void *message, size_t bytes)
{
    MPI_Isend(message, (int)(bytes / YOKE_MESSAGE_UNIT), unit, rank, TAG, MPI_COMM_WORLD,
              &sends[rank]);
}

static bool sent(int rank)
{
    int done;
    MPI_Test(&sends[rank], &done, MPI_STATUS_IGNORE);
    return done;
}

/* Open MPI looks for a match before it makes progress, so one call can miss what has arrived. */
static size_t probe(int rank)
{
    int arrived = 0, units = 0;
    MPI_Status about;
    for (int i = 0; i < 2 && !arrived; i++)
        MPI_Iprobe(rank, TAG, MPI_COMM_WORLD, &arrived, &about);
    if (arrived)
        MPI_Get_count(&about, unit, &units);
    return (size_t)units * YOKE_MESSAGE_UNIT;
}

static void receive(int rank, void *message, size_t bytes)
{
    MPI_Recv(message, (int)(bytes / YOKE_MESSAGE_UNIT), unit, rank, TAG, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
}

static void post(int rank, void *memory, size_t bytes, bool sending)
{
    if (copy_count == copy_capacity) {
        copy_capacity = 2 * copy_count + 16;
        copies =
            (MPI_Request *)grow_or_end((void *)copies, (size_t)copy_capacity, sizeof(MPI_Request));
    }
    if (sending)
        MPI_Isend(memory, (int)bytes, MPI_BYTE, rank, COPY_TAG, MPI_COMM_WORLD,
                  &copies[copy_count++]);
    else
        MPI_Irecv(memory, (int)bytes, MPI_BYTE, rank, COPY_TAG, MPI_COMM_WORLD,
                  &copies[copy_count++]);
}

static bool all_copied(void)
{
    int done = 1;
    if (copy_count)
        MPI_Testall(copy_count, copies, &done, MPI_STATUSES_IGNORE);
    copy_count *= !done;
    return done;
}

EXPORT const struct yoke_transport yoke_transport = {
    .abi = YOKE_TRANSPORT_ABI,
#ifdef OPEN_MPI
    .name = "Open MPI",
#else
    .name = "MPI",
#endif
    .start = start,
    .stop = stop,
    .abort = abort_job,
    .gather = gather,
    .send = start_send,
    .sent = sent,
    .probe = probe,
    .receive = receive,
    .post = post,
    .all_copied = all_copied,
};
