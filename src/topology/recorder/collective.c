/* Collective calls. MPI chooses its algorithm out of sight, so each counts as what must reach each
 * rank from each, were it sent directly. */
#include "topology/recorder/recorder.h"

#include <stdlib.h>

/* What a rank sends. `counts` and `types`, where set, go by destination. */
struct parcel {
    const void *buffer;
    int count;
    MPI_Datatype type;
    const int *counts;
    const MPI_Datatype *types;
};

#define ALIKE(buffer, count, type) ((struct parcel){buffer, count, type, NULL, NULL})
#define BY_RANK(buffer, counts, type) ((struct parcel){buffer, 0, type, counts, NULL})
#define TYPED(buffer, counts, types) ((struct parcel){buffer, 0, MPI_DATATYPE_NULL, counts, types})

/* In place, the receiving arguments describe what is sent. */
#define SENT(sent, received) (sendbuf == MPI_IN_PLACE ? (received) : (sent))
#define SOURCE SENT(sendbuf, recvbuf)

static struct payload part_for(struct parcel parcel, int index)
{
    return payload_of(parcel.buffer, parcel.counts ? parcel.counts[index] : parcel.count,
                      parcel.types ? parcel.types[index] : parcel.type);
}

static void add_to_each(struct peers *peers, struct payload payload)
{
    if (payload.bytes)
        counter_add(&peers->to_each[payload.in_gpu_memory], payload.bytes, 1);
}

static void to_one(const struct peers *peers, int rank, struct payload payload)
{
    if (rank != peers->own && payload.bytes)
        tally(KIND_COLLECTIVE, peers, rank, payload);
}

static void to_all(MPI_Comm comm, struct parcel parcel)
{
    struct peers *peers = peers_of(comm);
    if (!parcel.counts)
        add_to_each(peers, part_for(parcel, 0));
    for (int rank = 0; parcel.counts && rank < peers->count; rank++)
        if (parcel.counts[rank])
            to_one(peers, rank, part_for(parcel, rank));
}

static void from_root(MPI_Comm comm, int root, struct parcel parcel)
{
    int own = peers_of(comm)->own;
    if (own < 0 ? root == MPI_ROOT : root == own)
        to_all(comm, parcel);
}

/* The root's own sending arguments may be anything. */
static void to_root(MPI_Comm comm, int root, struct parcel parcel)
{
    const struct peers *peers = peers_of(comm);
    if (root >= 0 && root != peers->own)
        to_one(peers, root, part_for(parcel, 0));
}

/* As a reduce-scatter and then an all-gather: two shares for each rank. */
static void reduced_by_all(MPI_Comm comm, struct parcel parcel)
{
    struct peers *peers = peers_of(comm);
    struct payload payload = part_for(parcel, 0);
    payload.bytes = (2 * payload.bytes + peers->count - 1) / peers->count;
    add_to_each(peers, payload);
}

/* Across an intercommunicator the counts go by the local group, so the sum is spread evenly. */
static void reduced_and_scattered(MPI_Comm comm, struct parcel parcel)
{
    struct peers *peers = peers_of(comm);
    if (peers->own >= 0) {
        to_all(comm, parcel);
        return;
    }
    int local_size;
    MPI_Count count = 0;
    PMPI_Comm_size(comm, &local_size);
    for (int rank = 0; rank < local_size; rank++)
        count += parcel.counts ? parcel.counts[rank] : parcel.count;
    add_to_each(peers, payload_of(parcel.buffer, count / peers->count, parcel.type));
}

static void to_next(MPI_Comm comm, struct parcel parcel)
{
    const struct peers *peers = peers_of(comm);
    to_one(peers, peers->own + 1, part_for(parcel, 0));
}

/* In the order of the call's blocks. Returns malloc's memory. */
static int *destinations_of(MPI_Comm comm, int own, int *count)
{
    int topology, sources = 0, is_weighted;
    PMPI_Topo_test(comm, &topology);
    if (topology == MPI_CART) {
        PMPI_Cartdim_get(comm, count);
        *count *= 2;
    } else if (topology == MPI_GRAPH) {
        PMPI_Graph_neighbors_count(comm, own, count);
    } else {
        PMPI_Dist_graph_neighbors_count(comm, &sources, count, &is_weighted);
    }
    int *ranks = must_allocate(sizeof(int) * 2 * (*count + sources)), *spare = ranks + *count;
    if (topology == MPI_CART)
        for (int i = 0; i < *count; i += 2)
            PMPI_Cart_shift(comm, i / 2, 1, &ranks[i], &ranks[i + 1]);
    else if (topology == MPI_GRAPH)
        PMPI_Graph_neighbors(comm, own, *count, ranks);
    else
        PMPI_Dist_graph_neighbors(comm, sources, spare, spare + sources, *count, ranks,
                                  spare + 2 * sources);
    return ranks;
}

static void to_neighbours(MPI_Comm comm, struct parcel parcel)
{
    const struct peers *peers = peers_of(comm);
    int count = 0, *ranks = destinations_of(comm, peers->own, &count);
    for (int i = 0; i < count; i++)
        if (ranks[i] >= 0)
            to_one(peers, ranks[i], part_for(parcel, i));
    free(ranks);
}

// clang-format off
#define SEND_PARAMETERS const void *sendbuf, int sendcount, MPI_Datatype sendtype
#define SEND sendbuf, sendcount, sendtype
#define SENDV_PARAMETERS const void *sendbuf, const int sendcounts[], const int sdispls[], MPI_Datatype sendtype
#define SENDV sendbuf, sendcounts, sdispls, sendtype
#define RECEIVE_PARAMETERS void *recvbuf, int recvcount, MPI_Datatype recvtype
#define RECEIVE recvbuf, recvcount, recvtype
#define RECEIVEV_PARAMETERS void *recvbuf, const int recvcounts[], const int rdispls[], MPI_Datatype recvtype
#define RECEIVEV recvbuf, recvcounts, rdispls, recvtype
#define REDUCE_PARAMETERS const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op
#define REDUCE sendbuf, recvbuf, count, datatype, op
#define TYPED_PARAMETERS(offset) \
    const void *sendbuf, const int sendcounts[], const offset sdispls[], const MPI_Datatype sendtypes[], \
    void *recvbuf, const int recvcounts[], const offset rdispls[], const MPI_Datatype recvtypes[]
#define TYPED_ARGUMENTS sendbuf, sendcounts, sdispls, sendtypes, recvbuf, recvcounts, rdispls, recvtypes
#define SENT_ALIKE ALIKE(sendbuf, sendcount, sendtype)

#define UNROOTED(name, twin, parameters, arguments, counting) \
    COUNTED_PAIR(name, twin, (SPREAD parameters, MPI_Comm comm), (SPREAD arguments, comm), counting)
#define ROOTED(name, twin, parameters, arguments, counting) \
    UNROOTED(name, twin, (SPREAD parameters, int root), (SPREAD arguments, root), counting)

ROOTED(Bcast, Ibcast, (void *buffer, int count, MPI_Datatype datatype), (buffer, count, datatype),
       from_root(comm, root, ALIKE(buffer, count, datatype)))
ROOTED(Scatter, Iscatter, (SEND_PARAMETERS, RECEIVE_PARAMETERS), (SEND, RECEIVE),
       from_root(comm, root, SENT_ALIKE))
ROOTED(Scatterv, Iscatterv, (SENDV_PARAMETERS, RECEIVE_PARAMETERS), (SENDV, RECEIVE),
       from_root(comm, root, BY_RANK(sendbuf, sendcounts, sendtype)))
ROOTED(Gather, Igather, (SEND_PARAMETERS, RECEIVE_PARAMETERS), (SEND, RECEIVE),
       to_root(comm, root, SENT_ALIKE))
ROOTED(Gatherv, Igatherv, (SEND_PARAMETERS, RECEIVEV_PARAMETERS), (SEND, RECEIVEV),
       to_root(comm, root, SENT_ALIKE))
ROOTED(Reduce, Ireduce, (REDUCE_PARAMETERS), (REDUCE),
       to_root(comm, root, ALIKE(sendbuf, count, datatype)))

UNROOTED(Allgather, Iallgather, (SEND_PARAMETERS, RECEIVE_PARAMETERS), (SEND, RECEIVE),
         to_all(comm, SENT(SENT_ALIKE, ALIKE(recvbuf, recvcount, recvtype))))
UNROOTED(Allgatherv, Iallgatherv, (SEND_PARAMETERS, RECEIVEV_PARAMETERS), (SEND, RECEIVEV),
         to_all(comm, SENT(SENT_ALIKE, ALIKE(recvbuf, recvcounts[peers_of(comm)->own], recvtype))))
UNROOTED(Alltoall, Ialltoall, (SEND_PARAMETERS, RECEIVE_PARAMETERS), (SEND, RECEIVE),
         to_all(comm, SENT(SENT_ALIKE, ALIKE(recvbuf, recvcount, recvtype))))
UNROOTED(Alltoallv, Ialltoallv, (SENDV_PARAMETERS, RECEIVEV_PARAMETERS), (SENDV, RECEIVEV),
         to_all(comm, SENT(BY_RANK(sendbuf, sendcounts, sendtype), BY_RANK(recvbuf, recvcounts, recvtype))))
UNROOTED(Alltoallw, Ialltoallw, (TYPED_PARAMETERS(int)), (TYPED_ARGUMENTS),
         to_all(comm, SENT(TYPED(sendbuf, sendcounts, sendtypes), TYPED(recvbuf, recvcounts, recvtypes))))

UNROOTED(Allreduce, Iallreduce, (REDUCE_PARAMETERS), (REDUCE),
         reduced_by_all(comm, ALIKE(SOURCE, count, datatype)))
UNROOTED(Reduce_scatter_block, Ireduce_scatter_block, (REDUCE_PARAMETERS), (REDUCE),
         reduced_and_scattered(comm, ALIKE(SOURCE, count, datatype)))
UNROOTED(Reduce_scatter, Ireduce_scatter,
         (const void *sendbuf, void *recvbuf, const int recvcounts[], MPI_Datatype datatype, MPI_Op op),
         (sendbuf, recvbuf, recvcounts, datatype, op),
         reduced_and_scattered(comm, BY_RANK(SOURCE, recvcounts, datatype)))
UNROOTED(Scan, Iscan, (REDUCE_PARAMETERS), (REDUCE), to_next(comm, ALIKE(SOURCE, count, datatype)))
UNROOTED(Exscan, Iexscan, (REDUCE_PARAMETERS), (REDUCE), to_next(comm, ALIKE(SOURCE, count, datatype)))

UNROOTED(Neighbor_allgather, Ineighbor_allgather, (SEND_PARAMETERS, RECEIVE_PARAMETERS),
         (SEND, RECEIVE), to_neighbours(comm, SENT_ALIKE))
UNROOTED(Neighbor_allgatherv, Ineighbor_allgatherv, (SEND_PARAMETERS, RECEIVEV_PARAMETERS),
         (SEND, RECEIVEV), to_neighbours(comm, SENT_ALIKE))
UNROOTED(Neighbor_alltoall, Ineighbor_alltoall, (SEND_PARAMETERS, RECEIVE_PARAMETERS),
         (SEND, RECEIVE), to_neighbours(comm, SENT_ALIKE))
UNROOTED(Neighbor_alltoallv, Ineighbor_alltoallv, (SENDV_PARAMETERS, RECEIVEV_PARAMETERS),
         (SENDV, RECEIVEV), to_neighbours(comm, BY_RANK(sendbuf, sendcounts, sendtype)))
UNROOTED(Neighbor_alltoallw, Ineighbor_alltoallw, (TYPED_PARAMETERS(MPI_Aint)), (TYPED_ARGUMENTS),
         to_neighbours(comm, TYPED(sendbuf, sendcounts, sendtypes)))
