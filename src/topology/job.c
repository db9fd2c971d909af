#include "topology/job.h"

#include "base/common.h"

#include <limits.h>
#include <stdlib.h>

static int number_in(const char *variable)
{
    const char *value = variable ? getenv(variable) : NULL;
    char *end = NULL;
    long number = value ? strtol(value, &end, 10) : -1;
    return end == value || number < 0 || number > INT_MAX ? -1 : (int)number;
}

/* Flux tells only how many nodes there are. */
static int flux_local_size(int size)
{
    int nodes = number_in("FLUX_JOB_NNODES");
    return nodes > 0 && size > 0 && size % nodes == 0 ? size / nodes : -1;
}

/* Slurm gives every node's count, as in "4(x2),3". */
static int slurm_local_size(int size)
{
    (void)size;
    long node = number_in("SLURM_NODEID");
    char *at = getenv("SLURM_STEP_TASKS_PER_NODE");
    for (node = MAX(node, 0); at; at = strchr(at, ','), at = at ? at + 1 : NULL) {
        long tasks = strtol(at, &at, 10),
             repeats = starts_with(at, "(x") ? strtol(at + 2, &at, 10) : 1;
        if (tasks < 1 || tasks > INT_MAX || repeats < 1)
            break;
        if ((node -= repeats) < 0)
            return (int)tasks;
    }
    return -1;
}

/* mpirun and Flux often run inside Slurm, whose variables they pass on, so the inner go first. */
static const struct launcher {
    const char *local_rank, *rank, *size, *local_size;
    int (*find_local_size)(int size);
} LAUNCHERS[] = {
    {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
     "OMPI_COMM_WORLD_LOCAL_SIZE", NULL},
    {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE",
     "MV2_COMM_WORLD_LOCAL_SIZE", NULL},
    {"MPI_LOCALRANKID", "PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS", NULL},
    {"FLUX_TASK_LOCAL_ID", "FLUX_TASK_RANK", "FLUX_JOB_SIZE", NULL, flux_local_size},
    {"SLURM_LOCALID", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", NULL, slurm_local_size},
};

bool job_read(struct job *job)
{
    *job = (struct job){-1, -1, -1, -1};
    for (const struct launcher *it = LAUNCHERS; it < LAUNCHERS + COUNT(LAUNCHERS); it++) {
        if (number_in(it->local_rank) < 0)
            continue;
        int size = number_in(it->size);
        *job = (struct job){number_in(it->rank), size, number_in(it->local_rank),
                            it->local_size ? number_in(it->local_size) : it->find_local_size(size)};
        return true;
    }
    return false;
}

bool job_lacks_pmi(void)
{
    return number_in("SLURM_STEP_NUM_TASKS") > 1 && !getenv("PMI_RANK") && !getenv("PMIX_RANK") &&
           !getenv("OMPI_COMM_WORLD_RANK");
}

void job_hide(void)
{
    for (int i = 0; i < COUNT(LAUNCHERS); i++)
        unsetenv(LAUNCHERS[i].local_rank);
}

int job_placed_device(void)
{
    return number_in(PLACED_DEVICE);
}
