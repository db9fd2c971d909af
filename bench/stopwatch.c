/* `stopwatch FILE COMMAND...` runs a command, and writes its seconds and peak MB into the file. */
#include "base/clock.h"
#include "base/process.h"

#include <stdio.h>
#include <sys/resource.h>

int main(int argc, char **argv)
{
    FILE *out = argc > 2 ? fopen(argv[1], "we") : NULL;
    if (!out) {
        fputs("usage: stopwatch FILE COMMAND...\n", stderr);
        return 2;
    }
    struct arena arena = {0};
    struct command command = {.arena = &arena};
    command_add_all(&command, (const char *const *)argv + 2, argc - 2);
    double start_s = clock_seconds();
    int status = command_run(&command);
    double seconds = clock_seconds() - start_s;
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    fprintf(out, "%.6f %.1f\n", seconds, (double)usage.ru_maxrss * 1024 / 1e6);
    arena_free(&arena);
    return fclose(out) == 0 ? status : 1;
}
