/* Lends this process's standard streams to rank 0, over a socket in a private folder.
 *
 * mpirun would put pipes in their place. Its input cannot seek, swallows what the program never
 * reads, and can crash Open MPI 4 as the job ends; MPICH writes its own notices into the output. */
#ifndef YOKE_CLI_LOAN_H
#define YOKE_CLI_LOAN_H

#include <stdbool.h>
#include <sys/types.h>

/* Starts a process that hands them over once. Returns its id, or -1. */
pid_t loan_offer(const char *folder, bool with_input);

/* Makes them this process's standard streams, if they are on offer. */
void loan_take(const char *folder);

#endif
