/* `yoke cc`. The compiler is a program of its own, so that nothing else needs libclang. */
#include "cli/commands.h"

static const char HELP[] =
    "usage: yoke cc [cc's flags and files]\n"
    "\n"
    "Compiles and links as 'cc -fopenmp -ffp-contract=off' does, and lifts the OpenMP loops that "
    "it\n"
    "can prove safe. YOKE_CC names the host compiler. Flags of its own:\n"
    "\n"
    "  -fyoke-explain    print a remark for each loop\n"
    "  -fyoke-emit=DIR   also write the generated sources into DIR\n"
    "  -fyoke-isa=LIST   build CPU kernels only for these: sse2, avx2, avx512, neon, or wide,\n"
    "                    which is 64-byte vectors that cc lowers for any processor\n";

struct command compiler_command(struct arena *arena, const char *job)
{
    struct command command = {.arena = arena};
    command_add(&command,
                arena_format(arena, "%s/libexec/yoke/yoke-compiler", installation_root(arena)), job,
                NULL);
    return command;
}

int command_cc(struct arena *arena, int count, char **words)
{
    if (count == 1 && is_help(words[0]))
        return print_help(HELP);
    struct command command = compiler_command(arena, "cc");
    command_add_all(&command, (const char *const *)words, count);
    command_replace_process(&command);
    return 1;
}
