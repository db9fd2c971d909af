/* Hands this process's standard input to rank 0, over a socket in a private folder.
 *
 * mpirun would put a pipe in its place, which cannot seek, swallows what the program never reads,
 * and can crash Open MPI 4 as the job ends. */
#ifndef YOKE_CLI_INPUT_H
#define YOKE_CLI_INPUT_H

#include <sys/types.h>

/* Starts a process that hands it over once. Returns its id, or -1. */
pid_t input_offer(const char *folder);

/* Makes it this process's standard input, if it is on offer. */
void input_take(const char *folder);

#endif
