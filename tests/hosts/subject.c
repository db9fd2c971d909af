/* A program for other hosts to run. `light` launches a loop that does little for each byte, and
 * `heavy` one that does much; `endless` repeats that, and `files` copies a line between files. */
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LIGHT = 1 << 19, LIGHT_LAUNCHES = 200, HEAVY = 2000 };

static double values[LIGHT];

static void add_one(void)
{
#pragma omp parallel for
    for (int i = 0; i < LIGHT; i++)
        values[i] += 1;
}

static long count_steps(int rounds)
{
    long total = 0;
#pragma omp parallel for reduction(+ : total)
    for (int i = 0; i < HEAVY; i++) {
        unsigned state = (unsigned)i;
        for (int round = 0; round < rounds; round++)
            state = (state ^ state >> 13) * 1664525U + 1013904223U;
        total += state >> 20;
    }
    return total;
}

static int copy_line(void)
{
    char line[64];
    FILE *in = fopen("input", "r"), *out = fopen("output", "w");
    int failed = !in || !out || !fgets(line, sizeof line, in) || fputs(line, out) < 0;
    if (in)
        fclose(in);
    if (out)
        fclose(out);
    return failed;
}

int main(int argc, char **argv)
{
    const char *way = argc > 1 ? argv[1] : "";
    for (int launch = 0; !strcmp(way, "light") && launch < LIGHT_LAUNCHES; launch++)
        add_one();
    for (int launch = 0; !strcmp(way, "heavy") && launch < 10; launch++)
        values[0] += (double)count_steps(20000 + launch);
    printf("%ld %.0f\n", count_steps(100), values[0] + log(argc));
    while (!strcmp(way, "endless")) {
        printf("%ld\n", count_steps(20000));
        fflush(stdout);
    }
    return !strcmp(way, "files") && copy_line();
}
