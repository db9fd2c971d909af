/* One-sided calls, counted at the origin in the direction that the data goes. */
#include "topology/recorder/recorder.h"

static void moved(enum kind kind, const void *buffer, int count, MPI_Datatype type, int rank,
                  MPI_Win window)
{
    tally(kind, peers_of_window(window), rank, payload_of(buffer, count, type));
}

static void exchanged(const void *origin, int origin_count, MPI_Datatype origin_type,
                      const void *result, int result_count, MPI_Datatype result_type, MPI_Op op,
                      int rank, MPI_Win window)
{
    if (op != MPI_NO_OP)
        moved(KIND_PUT, origin, origin_count, origin_type, rank, window);
    moved(KIND_GET, result, result_count, result_type, rank, window);
}

// clang-format off
#define ORIGIN_PARAMETERS void *origin_addr, int origin_count, MPI_Datatype origin_datatype
#define ORIGIN origin_addr, origin_count, origin_datatype
#define TARGET_PARAMETERS int target_rank, MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype
#define TARGET target_rank, target_disp, target_count, target_datatype

COUNTED_PAIR(Put, Rput, (const ORIGIN_PARAMETERS, TARGET_PARAMETERS, MPI_Win win),
             (ORIGIN, TARGET, win), moved(KIND_PUT, ORIGIN, target_rank, win))
COUNTED_PAIR(Get, Rget, (ORIGIN_PARAMETERS, TARGET_PARAMETERS, MPI_Win win),
             (ORIGIN, TARGET, win), moved(KIND_GET, ORIGIN, target_rank, win))
COUNTED_PAIR(Accumulate, Raccumulate,
             (const ORIGIN_PARAMETERS, TARGET_PARAMETERS, MPI_Op op, MPI_Win win),
             (ORIGIN, TARGET, op, win), moved(KIND_PUT, ORIGIN, target_rank, win))
COUNTED_PAIR(Get_accumulate, Rget_accumulate,
             (const ORIGIN_PARAMETERS, void *result_addr, int result_count,
              MPI_Datatype result_datatype, TARGET_PARAMETERS, MPI_Op op, MPI_Win win),
             (ORIGIN, result_addr, result_count, result_datatype, TARGET, op, win),
             exchanged(ORIGIN, result_addr, result_count, result_datatype, op, target_rank, win))
COUNTED(Fetch_and_op,
        (const void *origin_addr, void *result_addr, MPI_Datatype datatype, int target_rank,
         MPI_Aint target_disp, MPI_Op op, MPI_Win win),
        (origin_addr, result_addr, datatype, target_rank, target_disp, op, win),
        exchanged(origin_addr, 1, datatype, result_addr, 1, datatype, op, target_rank, win))
/* It sends two values: the new one, and the one to compare. */
COUNTED(Compare_and_swap,
        (const void *origin_addr, const void *compare_addr, void *result_addr,
         MPI_Datatype datatype, int target_rank, MPI_Aint target_disp, MPI_Win win),
        (origin_addr, compare_addr, result_addr, datatype, target_rank, target_disp, win),
        exchanged(origin_addr, 2, datatype, result_addr, 1, datatype, MPI_REPLACE, target_rank, win))
