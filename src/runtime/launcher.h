/* What mpirun or srun has left in the environment. */
#ifndef YOKE_RUNTIME_LAUNCHER_H
#define YOKE_RUNTIME_LAUNCHER_H

/* This process's place, and the number of ranks; both 0 with no launcher. */
int launcher_rank(void);
int launcher_size(void);

/* A program that rank 0 starts is no part of this job, even if it uses MPI. */
void launcher_hide(void);

#endif
