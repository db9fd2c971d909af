/* The compiler's program, which `yoke cc`, `yokecc` and `yoke explain` run. Its first argument is
 * cc, explain or explain-json; the rest are cc's. */
#include "base/files.h"
#include "compiler/driver/build.h"

#include <errno.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>

static int do_job(struct build *build, const char *job)
{
    if (!same_text(job, "cc"))
        return explain(build, same_text(job, "explain-json"));
    return build->options.show ? show(build) : drive(build);
}

/* Lets programs include <yoke/stream.h>. Unlike a flag, this suits every step that cc takes. */
static void offer_headers(struct build *build)
{
    const char *others = getenv("C_INCLUDE_PATH");
    setenv("C_INCLUDE_PATH",
           arena_format(build->arena, "%s%s%s/include", others ? others : "",
                        others && *others ? ":" : "", build->root),
           true);
}

static int run(struct build *build, const char *job)
{
    char *scratch = folder_make_temporary(NULL);
    if (!scratch) {
        say("cannot make a scratch folder under TMPDIR: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    process_catch_interruptions();
    setenv(NESTING_VARIABLE, "0", true);
    offer_headers(build);
    build->scratch = scratch;
    int status = do_job(build, job);
    folder_remove(scratch);
    free(scratch);
    int interruption = process_interruption();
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
