/* `starpu COUNT` submits that many empty tasks at once, waits for them all, and prints how many
 * ran; and on standard error the seconds that took. */
#include <starpu.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static atomic_long ran;

static void count_one(void **buffers, void *argument)
{
    (void)buffers;
    (void)argument;
    atomic_fetch_add_explicit(&ran, 1, memory_order_relaxed);
}

int main(int argc, char **argv)
{
    static struct starpu_codelet codelet = {.cpu_funcs = {count_one}};
    if (argc != 2 || starpu_init(NULL) != 0)
        return 2;
    double start_us = starpu_timing_now();
    for (long left = strtol(argv[1], NULL, 10); left > 0; left--) {
        struct starpu_task *task = starpu_task_create();
        task->cl = &codelet;
        if (starpu_task_submit(task) != 0)
            return 1;
    }
    starpu_task_wait_for_all();
    fprintf(stderr, "%.6f\n", (starpu_timing_now() - start_us) * 1e-6);
    printf("%ld\n", ran);
    starpu_shutdown();
    return 0;
}
