/* Nothing to lift: the loop calls the C library. It prints its own time, which leaves out the
 * launcher's start-up, on standard error. */
#include "bench.h"

#include <omp.h>

int main(void)
{
    double start = omp_get_wtime();
    long total = 0;
#pragma omp parallel for reduction(+ : total)
    for (int i = 0; i < 8000000; i++) {
        char text[32];
        total += snprintf(text, sizeof text, "%g", i * 0.37);
    }
    printf("%ld\n", total);
    fprintf(stderr, "%.6f\n", omp_get_wtime() - start);
    return 0;
}
