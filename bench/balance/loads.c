/* loads LOAD TRIPS ITERATIONS LAUNCHES [CORE]: launches a loop with an uneven load, whose
 * iterations have TRIPS divisions on average. It prints a checksum, and each launch's time on
 * standard error. Given a CORE, a competitor starts to spin there half way through. */
#include "../programs/bench.h"

#include <math.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { MOST_LAUNCHES = 1000 };

static int n, trips, *lengths, *starts;
static double *sums;

static void triangular(int launch)
{
    float slope = 2.0F * (float)trips / (float)n;
#pragma omp parallel for schedule(runtime)
    for (int i = 0; i < n; i++) {
        double sum = 0, x = i + launch + 1;
        int count = (int)(slope * (float)i + 0.5F);
        for (int k = 0; k < count; k++)
            sum += x / (x + k);
        sums[i] = sum;
    }
}

static void heavy_tailed(int launch)
{
#pragma omp parallel for schedule(runtime)
    for (int i = 0; i < n; i++) {
        double sum = 0, x = i + launch + 1;
        for (int k = 0; k < lengths[i]; k++)
            sum += x / (x + k);
        sums[i] = sum;
    }
}

/* No trip count tells the load. The peak moves by a fifth of its width in each launch. */
static void drifting_peak(int launch)
{
    double centre = n * (0.2 + 0.01 * (launch % 70)), narrowness = 20.0 / n, floor = trips / 4.1;
#pragma omp parallel for schedule(runtime)
    for (int i = 0; i < n; i++) {
        double sum = 0, x = i + 1, off = (i - centre) * narrowness, spread = 1 + off * off;
        double left = floor * (1 + 40 / (spread * spread));
        while (left > 0.5) {
            sum += x / (x + left);
            left -= 1;
        }
        sums[i] = sum;
    }
}

static void sparse_rows(int launch)
{
#pragma omp parallel for schedule(runtime)
    for (int i = 0; i < n; i++) {
        double sum = 0, x = i + launch + 1;
        for (int k = starts[i]; k < starts[i + 1]; k++)
            sum += x / (x + k);
        sums[i] = sum;
    }
}

static double uniform(void)
{
    static uint64_t state = 1;
    return 1 - next_fraction(&state);
}

/* Pareto's lengths, cut off at 100 times their mean; and rows in bands whose density differs up to
 * 30 times. */
static void make_lengths(void)
{
    double band = 1;
    starts[0] = 0;
    for (int i = 0; i < n; i++) {
        band = i % (n / 40 + 1) ? band : pow(30, uniform()) / 8.5;
        lengths[i] = (int)(trips * fmin(pow(uniform(), -1 / 1.2), 450) / 4.5 + 0.5);
        starts[i + 1] = starts[i] + (int)(-trips * band * log(uniform()) + 0.5);
    }
}

static void compete(int core)
{
    if (fork())
        return;
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET(core, &cores);
    sched_setaffinity(0, sizeof cores, &cores);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (;;)
        continue;
}

static int number(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

int main(int argc, char **argv)
{
    static double times[MOST_LAUNCHES];
    if (argc < 5 || number(argv[4]) > MOST_LAUNCHES)
        return 2;
    void (*load)(int) = !strcmp(argv[1], "triangular")      ? triangular
                        : !strcmp(argv[1], "heavy-tailed")  ? heavy_tailed
                        : !strcmp(argv[1], "drifting-peak") ? drifting_peak
                                                            : sparse_rows;
    int launches = number(argv[4]);
    trips = number(argv[2]);
    n = number(argv[3]);
    lengths = allocate(n, sizeof *lengths);
    starts = allocate(n + 1, sizeof *starts);
    sums = allocate(n, sizeof *sums);
    make_lengths();
    for (int launch = 0; launch < launches; launch++) {
        if (argc > 5 && launch == launches / 2)
            compete(number(argv[5]));
        double start = seconds();
        load(launch);
        times[launch] = seconds() - start;
    }
    double total = 0;
    for (int i = 0; i < n; i++)
        total += sums[i];
    printf("%a\n", total);
    for (int launch = 0; launch < launches; launch++)
        fprintf(stderr, "%.9f\n", times[launch]);
    return 0;
}
