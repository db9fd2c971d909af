/* Turns the ranks of a communicator or a window into world ranks. The table hangs on it as an
 * attribute, so that it goes when that is freed, and a reused handle gets a new one. */
#include "topology/recorder/recorder.h"

#include <pthread.h>
#include <stdlib.h>

static int communicator_key, window_key;
static struct peers *world, *living;

/* MPI may hold its own lock as it calls `forget`, so no MPI call is made under `listing`. */
static pthread_mutex_t listing = PTHREAD_MUTEX_INITIALIZER, making = PTHREAD_MUTEX_INITIALIZER;

/* Frees the group. */
static struct peers *peers_in(MPI_Group group)
{
    MPI_Group everyone;
    int count, own;
    PMPI_Group_size(group, &count);
    PMPI_Group_rank(group, &own);
    struct peers *peers = must_allocate(sizeof *peers + sizeof(int) * count);
    int *ranks = must_allocate(sizeof(int) * count);
    for (int rank = 0; rank < count; rank++)
        ranks[rank] = rank;
    peers->count = count;
    peers->own = own == MPI_UNDEFINED ? -1 : own;
    PMPI_Comm_group(MPI_COMM_WORLD, &everyone);
    PMPI_Group_translate_ranks(group, count, ranks, everyone, peers->world);
    PMPI_Group_free(&everyone);
    PMPI_Group_free(&group);
    free(ranks);

    pthread_mutex_lock(&listing);
    if ((peers->next = living))
        living->link = &peers->next;
    peers->link = &living;
    living = peers;
    pthread_mutex_unlock(&listing);
    return peers;
}

static void settle(struct peers *peers)
{
    for (int memory = 0; memory < 2; memory++) {
        struct payload total = {atomic_exchange(&peers->to_each[memory].bytes, 0), memory};
        uint64_t messages = atomic_exchange(&peers->to_each[memory].messages, 0);
        for (int rank = 0; rank < peers->count && messages; rank++)
            if (rank != peers->own)
                tally_many(KIND_COLLECTIVE, peers->world[rank], total, messages);
    }
}

void peers_settle_all(void)
{
    pthread_mutex_lock(&listing);
    for (struct peers *peers = living; peers; peers = peers->next)
        settle(peers);
    pthread_mutex_unlock(&listing);
}

static int forget(struct peers *peers)
{
    pthread_mutex_lock(&listing);
    settle(peers);
    if ((*peers->link = peers->next))
        peers->next->link = peers->link;
    pthread_mutex_unlock(&listing);
    free(peers);
    return MPI_SUCCESS;
}

static int forget_communicator(MPI_Comm communicator, int key, void *peers, void *extra)
{
    (void)communicator, (void)key, (void)extra;
    return forget(peers);
}

static int forget_window(MPI_Win window, int key, void *peers, void *extra)
{
    (void)window, (void)key, (void)extra;
    return forget(peers);
}

static struct peers *known_peers(MPI_Comm communicator)
{
    struct peers *peers;
    int found = 0;
    PMPI_Comm_get_attr(communicator, communicator_key, (void *)&peers, &found);
    return found ? peers : NULL;
}

struct peers *peers_of(MPI_Comm communicator)
{
    struct peers *peers = communicator == MPI_COMM_WORLD ? world : known_peers(communicator);
    if (peers)
        return peers;
    pthread_mutex_lock(&making);
    if (!(peers = known_peers(communicator))) {
        MPI_Group group;
        int is_inter;
        PMPI_Comm_test_inter(communicator, &is_inter);
        (is_inter ? PMPI_Comm_remote_group : PMPI_Comm_group)(communicator, &group);
        PMPI_Comm_set_attr(communicator, communicator_key, peers = peers_in(group));
    }
    pthread_mutex_unlock(&making);
    return peers;
}

struct peers *peers_of_window(MPI_Win window)
{
    struct peers *peers;
    int found = 0;
    pthread_mutex_lock(&making);
    PMPI_Win_get_attr(window, window_key, (void *)&peers, &found);
    if (!found) {
        MPI_Group group;
        PMPI_Win_get_group(window, &group);
        PMPI_Win_set_attr(window, window_key, peers = peers_in(group));
    }
    pthread_mutex_unlock(&making);
    return peers;
}

void peers_start(void)
{
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget_communicator, &communicator_key, NULL);
    PMPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, forget_window, &window_key, NULL);
    world = peers_of(MPI_COMM_WORLD);
}
