/* Prints the microseconds that StarPU takes to run an empty task that is inserted and awaited. */
#include <starpu.h>
#include <stdio.h>

enum { TIMES = 20000 };

static void nothing(void **buffers, void *argument)
{
    (void)buffers;
    (void)argument;
}

int main(void)
{
    static struct starpu_codelet codelet = {.cpu_funcs = {nothing}};
    if (starpu_init(NULL) != 0)
        return 1;
    double start = 0;
    for (int i = -100; i < TIMES; i++) {
        start = i ? start : starpu_timing_now();
        if (starpu_task_insert(&codelet, 0) != 0 || starpu_task_wait_for_all() != 0)
            return 1;
    }
    printf("%.3f\n", (starpu_timing_now() - start) / TIMES);
    starpu_shutdown();
    return 0;
}
