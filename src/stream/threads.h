/* What the threads of a stream need on every rank. */
#ifndef YOKE_STREAM_THREADS_H
#define YOKE_STREAM_THREADS_H

#include <pthread.h>

/* A thread with as much stack as `main` has. Returns 0 or an errno. */
int start_stage_thread(pthread_t *thread, void *(*function)(void *), void *argument);

/* A condition that `await_for` can wait on. */
void make_timed(pthread_cond_t *condition);
void await_for(pthread_cond_t *condition, pthread_mutex_t *lock, double seconds);

/* Gives the calling thread's loops that many threads. */
void set_loop_threads(int threads);

#endif
