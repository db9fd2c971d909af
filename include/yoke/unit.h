/* What the generated file that describes a translation unit's loops has in common with all others.
 * It is compiled with the program's own OpenMP, which the runtime reaches only through `team`. */
#ifndef YOKE_UNIT_H
#define YOKE_UNIT_H

#include <yoke/kernel.h>
#include <yoke/needs.h>

int omp_get_thread_num(void);
int omp_get_num_threads(void);
int omp_get_max_threads(void);
int omp_in_parallel(void);

static void fork_team(void (*work)(void *context, int thread, int threads), void *context,
                      int threads)
{
#pragma omp parallel num_threads(threads)
    work(context, omp_get_thread_num(), omp_get_num_threads());
}

static const struct yoke_team team = {fork_team, omp_get_max_threads, omp_get_num_threads,
                                      omp_in_parallel};

/* Priorities below 101 are the implementation's. Loops register before the ranks start serving,
 * at 51, and stay until the program's own destructors have run. */
/* Of a counted loop, for an `estimate`. */
static inline f64 yoke_trips(f64 first, f64 limit, f64 step)
{
    f64 trips = (limit - first) / step;
    return trips > 1e15 ? 1e15 : trips > 0 ? trips : 0;
}

#define YOKE_UNIT(finder, loops)                                                                   \
    YOKE_SHARED struct yoke_loop *finder(int index)                                                \
    {                                                                                              \
        return &(loops)[index];                                                                    \
    }                                                                                              \
    __attribute__((constructor(50))) static void register_loops(void)                              \
    {                                                                                              \
        yoke_need_instructions(yoke_instructions_of_this_file());                                  \
        yoke_register(YOKE_LOOP_ABI, loops, sizeof(loops) / sizeof((loops)[0]));                   \
    }                                                                                              \
    __attribute__((destructor(50))) static void unregister_loops(void)                             \
    {                                                                                              \
        yoke_unregister(loops, sizeof(loops) / sizeof((loops)[0]));                                \
    }

#endif
