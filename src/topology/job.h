/* Where a launcher has put this process, as its variables tell. */
#ifndef YOKE_TOPOLOGY_JOB_H
#define YOKE_TOPOLOGY_JOB_H

#include <stdbool.h>

/* What the launcher does not tell is -1. */
struct job {
    int rank, size, local_rank, local_size;
};

/* Knows Open MPI, MVAPICH, MPICH, Flux and Slurm. False under none of them. */
bool job_read(struct job *job);

/* Whether srun started several tasks that MPI has no way to join. Open MPI would abort. */
bool job_lacks_pmi(void);

/* After this, a child of this process finds no launcher. */
void job_hide(void);

/* `yoke place` tells a rank in this variable which of its visible devices is its own. */
#define PLACED_DEVICE "YOKEPLACE_DEVICE"
int job_placed_device(void); /* or -1 */

#endif
