/* Point-to-point calls, counted at the sender. A persistent send counts each time that it starts.
 */
#include "topology/recorder/recorder.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

struct persistent {
    MPI_Request request;
    int world_rank;
    struct payload payload;
};

static void *persistents; /* a tree, by request */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void sent(const void *buffer, int count, MPI_Datatype type, int rank, MPI_Comm comm)
{
    tally(KIND_POINT, peers_of(comm), rank, payload_of(buffer, count, type));
}

static int compare_requests(const void *left, const void *right)
{
    uintptr_t a = (uintptr_t)((const struct persistent *)left)->request,
              b = (uintptr_t)((const struct persistent *)right)->request;
    return (a > b) - (a < b);
}

/* Needs the lock. */
static struct persistent *find(MPI_Request request)
{
    struct persistent **found = (struct persistent **)tfind(
        &(struct persistent){.request = request}, &persistents, compare_requests);
    return found ? *found : NULL;
}

static void forget(const MPI_Request *request)
{
    pthread_mutex_lock(&lock);
    struct persistent *known = request ? find(*request) : NULL;
    if (known)
        tdelete(known, &persistents, compare_requests);
    pthread_mutex_unlock(&lock);
    free(known);
}

static void remember(const MPI_Request *request, int world_rank, struct payload payload)
{
    struct persistent *persistent = must_allocate(sizeof *persistent);
    *persistent = (struct persistent){*request, world_rank, payload};
    forget(request);
    pthread_mutex_lock(&lock);
    tsearch(persistent, &persistents, compare_requests);
    pthread_mutex_unlock(&lock);
}

static void started(int count, const MPI_Request *requests)
{
    pthread_mutex_lock(&lock);
    for (int i = 0; i < count; i++) {
        const struct persistent *known = find(requests[i]);
        if (known)
            tally_many(KIND_POINT, known->world_rank, known->payload, 1);
    }
    pthread_mutex_unlock(&lock);
}

// clang-format off
#define SEND_PARAMETERS const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm
#define SEND_ARGUMENTS buf, count, datatype, dest, tag, comm
#define SEND_MODE(blocking, immediate, persistent) \
    COUNTED_PAIR(blocking, immediate, (SEND_PARAMETERS), (SEND_ARGUMENTS), \
                 sent(buf, count, datatype, dest, comm)) \
    COUNTED(persistent, (SEND_PARAMETERS, MPI_Request *request), (SEND_ARGUMENTS, request), \
            remember(request, world_rank_of(peers_of(comm), dest), payload_of(buf, count, datatype)))

SEND_MODE(Send, Isend, Send_init)
SEND_MODE(Bsend, Ibsend, Bsend_init)
SEND_MODE(Ssend, Issend, Ssend_init)
SEND_MODE(Rsend, Irsend, Rsend_init)

COUNTED(Sendrecv,
        (const void *sendbuf, int sendcount, MPI_Datatype sendtype, int dest, int sendtag,
         void *recvbuf, int recvcount, MPI_Datatype recvtype, int source, int recvtag,
         MPI_Comm comm, MPI_Status *status),
        (sendbuf, sendcount, sendtype, dest, sendtag, recvbuf, recvcount, recvtype, source, recvtag,
         comm, status),
        sent(sendbuf, sendcount, sendtype, dest, comm))
COUNTED(Sendrecv_replace,
        (void *buf, int count, MPI_Datatype datatype, int dest, int sendtag, int source,
         int recvtag, MPI_Comm comm, MPI_Status *status),
        (buf, count, datatype, dest, sendtag, source, recvtag, comm, status),
        sent(buf, count, datatype, dest, comm))

/* Starting may give a request a new handle, so it is looked up first. */
INTERCEPT(Start, (MPI_Request *request), (request), started(request != NULL, request), (void)0)
INTERCEPT(Startall, (int count, MPI_Request array_of_requests[]), (count, array_of_requests),
          started(array_of_requests ? count : 0, array_of_requests), (void)0)
INTERCEPT(Request_free, (MPI_Request *request), (request), forget(request), (void)0)
