/* Keeps MPICH's MPI_Finalize from hanging over TCP. */
#ifndef YOKE_BACKENDS_MPI_FAREWELL_H
#define YOKE_BACKENDS_MPI_FAREWELL_H

#include <stdbool.h>

/* Before the program can change its environment. */
void farewell_prepare(void);

/* On every rank. Returns whether it has stood in for MPI_Finalize. */
bool farewell(void);

#endif
