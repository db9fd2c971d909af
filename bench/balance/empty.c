/* empty LAUNCHES ITERATIONS: prints the microseconds that a launch of a loop with next to no work
 * takes, and the most memory that the process had, in kB. */
#include "../programs/bench.h"

#include <stdlib.h>
#include <sys/resource.h>

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    long launches = strtol(argv[1], NULL, 10), n = strtol(argv[2], NULL, 10), sum = 0;
    double start = 0;
    for (long launch = -100; launch < launches; launch++) {
        start = launch ? start : seconds();
#pragma omp parallel for reduction(+ : sum)
        for (long i = 0; i < n; i++)
            sum += i;
    }
    double each = (seconds() - start) / (double)launches;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%.3f %ld\n", 1e6 * each, usage.ru_maxrss);
    return sum != (launches + 100) * (n * (n - 1) / 2);
}
