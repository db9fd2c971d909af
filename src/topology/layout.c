#include "topology/layout.h"

int *layout_planned(struct arena *arena, const struct traffic *traffic, int per_node)
{
    int *nodes = NEW_ARRAY(arena, int, traffic->ranks);
    for (int rank = 0; rank < traffic->ranks; rank++)
        nodes[rank] = per_node > 0 ? rank / per_node : traffic->nodes ? traffic->nodes[rank] : 0;
    return nodes;
}

static bool fits(const int *nodes, int ranks, const struct job *job)
{
    int before = 0, together = 0;
    for (int rank = 0; rank < ranks; rank++) {
        together += nodes[rank] == nodes[job->rank];
        before += nodes[rank] == nodes[job->rank] && rank < job->rank;
    }
    return before == job->local_rank && (job->local_size < 0 || together == job->local_size);
}

/* Launchers fill one node after another unless told otherwise. The last may have fewer. */
static void assume_blocks(int *nodes, int ranks, const struct job *job)
{
    int first = job->rank - job->local_rank;
    if (job->local_size < 1 || (first % job->local_size != 0 && first + job->local_size != ranks))
        return;
    for (int rank = 0; rank < ranks; rank++)
        nodes[rank] = rank < first || rank - first >= job->local_size;
}

int *layout_launched(struct arena *arena, const struct traffic *traffic, int per_node,
                     struct job *job, struct yoke_status *status)
{
    int ranks = traffic->ranks, *nodes = layout_planned(arena, traffic, per_node);
    job->rank = job->rank < 0 ? job->local_rank : job->rank;
    if (job->size > 0 && job->size != ranks) {
        status_fail(status, "the job has %d rank%s, but the traffic is that of %d", job->size,
                    job->size == 1 ? "" : "s", ranks);
        return NULL;
    }
    if (job->rank >= ranks) {
        status_fail(status, "this is rank %d, but the traffic is that of %d ranks", job->rank,
                    ranks);
        return NULL;
    }
    bool has_several = false;
    for (int rank = 0; rank < ranks; rank++)
        has_several |= nodes[rank] != nodes[0];
    if (per_node < 1 && (!has_several || job->local_size == ranks))
        assume_blocks(nodes, ranks, job);
    if (fits(nodes, ranks, job))
        return nodes;
    status_fail(status,
                "rank %d is local rank %d, which does not fit the layout %s; record the traffic on "
                "this layout, or start the ranks in blocks and give --ranks-per-node",
                job->rank, job->local_rank,
                per_node > 0  ? "that --ranks-per-node gives"
                : has_several ? "that was recorded"
                              : "of equal blocks");
    return NULL;
}
