/* The compiler's program, which `yoke cc`, `yokecc` and `yoke explain` run. Its first argument is
 * cc, explain or explain-json; the rest are cc's. */
#include "base/files.h"
#include "compiler/driver/build.h"

#include <errno.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>

/* Ctrl-C also reaches cc, whose failure ends the build in the ordinary way, scratch and all. */
static volatile sig_atomic_t interruption;

static void note_interruption(int signal_number)
{
    interruption = signal_number;
}

static int run(struct build *build, const char *job)
{
    char *scratch = folder_make_temporary(NULL);
    if (!scratch) {
        say("cannot make a scratch folder under TMPDIR: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    if (signal(SIGINT, note_interruption) == SIG_IGN)
        signal(SIGINT, SIG_IGN);
    build->scratch = scratch;
    int status =
        same_text(job, "cc") ? drive(build) : explain(build, same_text(job, "explain-json"));
    folder_remove(scratch);
    free(scratch);
    if (interruption) {
        signal(interruption, SIG_DFL);
        raise(interruption);
    }
    return status;
}

int main(int argc, char **argv)
{
    struct arena arena = {0};
    struct yoke_status problem = {"this program is run by 'yoke cc'"};
    struct build build = {.arena = &arena};
    int status = EXIT_MISUSE;
    if (argc > 1 && options_parse(&build.options, &arena, argc - 2, argv + 2, &problem)) {
        build.root =
            dirname(arena_format(&arena, "%s", installation_root(&arena))); /* libexec/yoke */
        status = run(&build, argv[1]);
    } else {
        say("%s", problem.message);
    }
    arena_free(&arena);
    return status;
}
