/* `yoke cc`. The compiler is a program of its own, so that nothing else needs libclang. */
#include "cli/commands.h"

#include <stdlib.h>
#include <unistd.h>

static const char HELP[] =
    "usage: yoke cc [cc's flags and files]\n"
    "\n"
    "Compiles and links as 'cc -fopenmp -ffp-contract=off' does, and lifts the OpenMP loops that "
    "it\n"
    "can prove safe. YOKE_CC names the host compiler. Flags of its own:\n"
    "\n"
    "  -fyoke-exact      give the same bits on every mix of devices and threads\n"
    "  -fyoke-explain     print a remark for each loop\n"
    "  -fyoke-emit=DIR   also write the generated sources into DIR\n"
    "  -fyoke-isa=LIST   build CPU kernels only for these: sse2, avx2, avx512, neon, or wide,\n"
    "                    which is 64-byte vectors that cc lowers for any processor\n"
    "  -fyoke-watch=all  let data stay on devices across calls to this file, however large it is;\n"
    "                    'none' keeps the host's code as it is\n"
    "  --showme          print the host compiler's command, and run nothing\n"
    "  --showme:compile  print the flags that yoke adds to a compilation\n"
    "  --showme:link     print the flags with which C++ or Fortran can link yoke's objects;\n"
    "                    add -shared for those of a shared library\n"
    "  --showme:version  print what identifies this yoke and its host compiler, for ccache\n";

struct command compiler_command(struct arena *arena, const char *job)
{
    struct command command = {.arena = arena};
    command_add(&command, helper_path(arena, "yoke-compiler"), job, NULL);
    return command;
}

/* The compilers on PATH, each `cc` first. Returns null past the last. */
static const char *nth_compiler(struct arena *arena, long index)
{
    static const char *const NAMES[] = {"cc", "gcc", "clang"};
    const char *search = getenv("PATH");
    for (int i = 0; i < COUNT(NAMES); i++) {
        char *rest = arena_format(arena, "%s", search ? search : "/bin:/usr/bin");
        for (const char *folder; (folder = strsep(&rest, ":"));) {
            const char *path = arena_format(arena, "%s/%s", *folder ? folder : ".", NAMES[i]);
            if (access(path, X_OK) == 0 && index-- == 0)
                return path;
        }
    }
    return NULL;
}

/* The host compiler has led back here, by a link or through a wrapper such as mpicc. So may any
 * compiler on PATH, and then the next one gets its turn. */
static int stand_aside(struct arena *arena, long tried, int count, char **words)
{
    const char *compiler = nth_compiler(arena, tried);
    if (!compiler) {
        say("the host compiler is yoke itself, and PATH has no other; set YOKE_CC to gcc or clang");
        return EXIT_FAILURE;
    }
    setenv(NESTING_VARIABLE, arena_format(arena, "%ld", tried + 1), true);
    struct command command = {.arena = arena};
    command_add(&command, compiler, NULL);
    command_add_all(&command, (const char *const *)words, count);
    return command_replace_process(&command);
}

int command_cc(struct arena *arena, int count, char **words)
{
    const char *nesting = getenv(NESTING_VARIABLE);
    if (nesting)
        return stand_aside(arena, strtol(nesting, NULL, 10), count, words);
    if (count == 1 && is_help(words[0]))
        return print_help(HELP);
    struct command command = compiler_command(arena, "cc");
    command_add_all(&command, (const char *const *)words, count);
    command_replace_process(&command);
    return 1;
}
