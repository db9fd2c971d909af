#include "stream/threads.h"

#include "base/common.h"

#include <sys/resource.h>
#include <time.h>

/* With no limit, glibc would give a thread 2 MiB. */
static const rlim_t LARGEST_STACK = (rlim_t)1 << 30;

/* The program's own, if it has OpenMP at all. */
void omp_set_num_threads(int threads) __attribute__((weak));
int omp_get_max_threads(void) __attribute__((weak));

void set_loop_threads(int threads)
{
    if (omp_set_num_threads)
        omp_set_num_threads(threads);
}

int start_stage_thread(pthread_t *thread, void *(*function)(void *), void *argument)
{
    struct rlimit limit;
    pthread_attr_t attributes;
    if (omp_get_max_threads) /* libomp must first meet a thread that lasts */
        omp_get_max_threads();
    pthread_attr_init(&attributes);
    if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur > LARGEST_STACK)
        pthread_attr_setstacksize(&attributes, LARGEST_STACK);
    int error = pthread_create(thread, &attributes, function, argument);
    pthread_attr_destroy(&attributes);
    return error;
}

void make_timed(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

void await_for(pthread_cond_t *condition, pthread_mutex_t *lock, double seconds)
{
    enum { BILLION = 1000000000 };
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += (long)(seconds * BILLION);
    until.tv_sec += until.tv_nsec / BILLION;
    until.tv_nsec %= BILLION;
    pthread_cond_timedwait(condition, lock, &until);
}
