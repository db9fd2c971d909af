/* Tells which MPI a launcher belongs to. */
#ifndef YOKE_TOPOLOGY_FAMILY_H
#define YOKE_TOPOLOGY_FAMILY_H

#include <string.h>

enum mpi_family { FAMILY_OTHER, FAMILY_OPEN_MPI, FAMILY_MPICH };

/* From its answer to --version. */
static inline enum mpi_family launcher_family(const char *answer)
{
    if (strstr(answer, "HYDRA"))
        return FAMILY_MPICH;
    return strstr(answer, "open-mpi.org") ? FAMILY_OPEN_MPI : FAMILY_OTHER;
}

#endif
