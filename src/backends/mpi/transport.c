/* The transport table on MPI. Errors return, so that a job can outlive a rank where MPI allows it.
 * Such an MPI also lets the ranks outlive MPI_Abort and the launcher, so each looks after itself.
 */
#include "backends/mpi/farewell.h"
#include "base/common.h"
#include "base/status.h"

#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#include <yoke/transport.h>

enum { TAG = 1, COPY_TAG = 2, PARCEL_TAG = 3 };

/* MPI_Finalize waits for every rank, and one that has stalled never comes. */
enum { FINALIZE_S = 30, FINALIZE_AFTER_LOSS_S = 1 };

enum { PROBES_PER_LOOK = 128 };

struct yoke_parcel {
    MPI_Request request;
    int rank;
};

static MPI_Datatype unit;
static MPI_Request *sends; /* one for each rank */
static bool *lost;         /* likewise */
static MPI_Request *copies;
static int copy_count, copy_capacity, own_rank;
static bool tolerates, has_streamed, has_lost;
static pid_t launcher;

static void abort_job(int exit_status)
{
    MPI_Abort(MPI_COMM_WORLD, exit_status);
}

static void give_up(int rank)
{
    lost[rank] = has_lost = true;
}

/* `rank` is negative if the call concerned several. */
static bool succeeds(int error, int rank)
{
    if (error == MPI_SUCCESS)
        return true;
    if (own_rank) /* rank 0 has gone, or will hear of this */
        _exit(EXIT_FAILURE);
    if (tolerates && rank > 0) {
        give_up(rank);
        return false;
    }
    char text[MPI_MAX_ERROR_STRING] = "";
    MPI_Error_string(error, text, &(int){0});
    if (rank > 0)
        say("rank %d was lost outside a stream, so the job cannot go on (%s)", rank, text);
    else
        say("a rank was lost outside a stream, so the job cannot go on (%s)", text);
    abort_job(EXIT_FAILURE);
    _exit(EXIT_FAILURE);
}

static bool start(int *rank, int *size, struct yoke_status *status)
{
    int threading;
    farewell_prepare();
    launcher = getppid();
    if (MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &threading) != MPI_SUCCESS)
        return status_fail(status, "MPI did not start");
    MPI_Comm_rank(MPI_COMM_WORLD, rank);
    MPI_Comm_size(MPI_COMM_WORLD, size);
    if (threading < MPI_THREAD_SERIALIZED) {
        MPI_Finalize();
        return status_fail(status, "this MPI cannot be called from more than one thread");
    }
    own_rank = *rank;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Type_contiguous(YOKE_MESSAGE_UNIT, MPI_BYTE, &unit);
    MPI_Type_commit(&unit);
    sends = (MPI_Request *)calloc((size_t)*size, sizeof(MPI_Request));
    lost = calloc((size_t)*size, sizeof *lost);
    if (!sends || !lost)
        return status_fail(status, "out of memory");
    for (int i = 0; i < *size; i++)
        sends[i] = MPI_REQUEST_NULL;
    return true;
}

static void *finalize(void *unused)
{
    MPI_Type_free(&unit);
    if (!farewell())
        MPI_Finalize();
    return unused;
}

static void stop(void)
{
    pthread_t thread;
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += has_lost ? FINALIZE_AFTER_LOSS_S : FINALIZE_S;
    if ((has_lost || has_streamed) && pthread_create(&thread, NULL, finalize, NULL) == 0)
        pthread_timedjoin_np(thread, NULL, &limit);
    else
        finalize(NULL);
}

static void gather(const void *mine, void *all, size_t bytes)
{
    succeeds(MPI_Allgather(mine, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, MPI_COMM_WORLD),
             -1);
}

static int units_in(size_t bytes)
{
    return (int)(bytes / YOKE_MESSAGE_UNIT);
}

static void start_send(int rank, const void *message, size_t bytes)
{
    if (!lost[rank])
        succeeds(MPI_Isend(message, units_in(bytes), unit, rank, TAG, MPI_COMM_WORLD, &sends[rank]),
                 rank);
}

static bool sent(int rank)
{
    int done = 0;
    return lost[rank] || !succeeds(MPI_Test(&sends[rank], &done, MPI_STATUS_IGNORE), rank) || done;
}

/* Open MPI looks for a match before it makes progress, so one call can miss what has arrived. */
static size_t probe_tag(int rank, int tag)
{
    static unsigned probes;
    if (own_rank && ++probes % PROBES_PER_LOOK == 0 && getppid() != launcher)
        _exit(EXIT_FAILURE);
    int arrived = 0, units = 0;
    MPI_Status about;
    for (int i = 0; i < 2 && !arrived && !lost[rank]; i++)
        succeeds(MPI_Iprobe(rank, tag, MPI_COMM_WORLD, &arrived, &about), rank);
    if (arrived && !lost[rank])
        MPI_Get_count(&about, unit, &units);
    return (size_t)units * YOKE_MESSAGE_UNIT;
}

static size_t probe(int rank)
{
    return probe_tag(rank, TAG);
}

static void receive(int rank, void *message, size_t bytes)
{
    if (!succeeds(
            MPI_Recv(message, units_in(bytes), unit, rank, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE),
            rank))
        memset(message, 0, bytes);
}

static void post(int rank, void *memory, size_t bytes, bool sending)
{
    copies = (MPI_Request *)reserve_or_end((void *)copies, &copy_capacity, copy_count + 1,
                                           sizeof(MPI_Request));
    MPI_Request *copy = &copies[copy_count++];
    succeeds(sending
                 ? MPI_Isend(memory, (int)bytes, MPI_BYTE, rank, COPY_TAG, MPI_COMM_WORLD, copy)
                 : MPI_Irecv(memory, (int)bytes, MPI_BYTE, rank, COPY_TAG, MPI_COMM_WORLD, copy),
             rank);
}

static bool all_copied(void)
{
    int done = 1;
    if (copy_count)
        succeeds(MPI_Testall(copy_count, copies, &done, MPI_STATUSES_IGNORE), -1);
    copy_count *= !done;
    return done;
}

static void tolerate(bool losses)
{
    tolerates = losses;
}

static bool is_lost(int rank)
{
    return lost[rank];
}

static size_t peek(int rank)
{
    has_streamed = true;
    return probe_tag(rank, PARCEL_TAG);
}

static struct yoke_parcel *start_parcel(int rank, void *memory, size_t bytes, bool sending)
{
    struct yoke_parcel *parcel = grow_or_end(NULL, 1, sizeof *parcel);
    MPI_Request *request = &parcel->request;
    *parcel = (struct yoke_parcel){MPI_REQUEST_NULL, rank};
    int units = units_in(bytes);
    if (!lost[rank])
        succeeds(sending
                     ? MPI_Isend(memory, units, unit, rank, PARCEL_TAG, MPI_COMM_WORLD, request)
                     : MPI_Irecv(memory, units, unit, rank, PARCEL_TAG, MPI_COMM_WORLD, request),
                 rank);
    return parcel;
}

static bool has_arrived(struct yoke_parcel *parcel)
{
    int done = 0;
    if (lost[parcel->rank] ||
        !succeeds(MPI_Test(&parcel->request, &done, MPI_STATUS_IGNORE), parcel->rank) || !done)
        return false;
    free(parcel);
    return true;
}

EXPORT const struct yoke_transport yoke_transport = {
    .abi = YOKE_TRANSPORT_ABI,
#ifdef OPEN_MPI
    .name = "Open MPI",
#elif defined(MPICH)
    .name = "MPICH",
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
    .tolerate = tolerate,
    .is_lost = is_lost,
    .give_up = give_up,
    .peek = peek,
    .start_parcel = start_parcel,
    .has_arrived = has_arrived,
};
