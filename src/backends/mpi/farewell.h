/* Keeps MPICH's MPI_Finalize from hanging over TCP. */
#ifndef YOKE_BACKENDS_MPI_FAREWELL_H
#define YOKE_BACKENDS_MPI_FAREWELL_H

/* Before the program can change its environment. */
void farewell_prepare(void);

/* On every rank, just before MPI_Finalize. */
void farewell(void);

#endif
