/* A worker: one process that makes one client's calls on one GPU. */
#ifndef YOKE_REMOTE_WORKER_WORK_H
#define YOKE_REMOTE_WORKER_WORK_H

/* It is started by the broker, with the descriptors of share/control.h. */
_Noreturn void work(void);

#endif
