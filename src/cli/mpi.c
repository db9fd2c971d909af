/* `yoke mpi`. The work is mpi.sh's. */
#include "cli/commands.h"

#include <stdlib.h>

static const char HELP[] =
    "usage: yoke mpi [FOLDER]\n"
    "\n"
    "Builds the MPI plug-in, and the recorder of 'yoke place', with the mpicc now on PATH or the\n"
    "one that MPICC names. Programs need no new build.\n"
    "\n"
    "They replace this yoke's own. If that is not yours to change, or you use several MPIs, name\n"
    "a FOLDER for them, and set YOKE_PLUGINS to it.\n";

int command_mpi(struct arena *arena, int count, char **words)
{
    if (count && is_help(words[0]))
        return print_help(HELP);
    if (count > 1 || (count && (!*words[0] || *words[0] == '-'))) {
        say("mpi takes one folder at most; see 'yoke mpi --help'");
        return EXIT_MISUSE;
    }
    struct command command = {.arena = arena};
    command_add(&command, "/bin/sh", helper_path(arena, "mpi.sh"), installation_root(arena), NULL);
    command_add_all(&command, (const char *const *)words, count);
    command_replace_process(&command);
    return EXIT_FAILURE;
}
