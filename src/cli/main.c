/* The `yoke` command, which is also `yokecc`. */
#include "cli/commands.h"

#include <stdio.h>
#include <stdlib.h>

static const struct {
    const char *name;
    int (*run)(struct arena *arena, int count, char **words);
    const char *job;
} COMMANDS[] = {
    {"run", command_run_program, "build a C file if need be, run it, and say who did the work"},
    {"cc", command_cc, "compile and link, as cc does; also installed as yokecc"},
    {"explain", command_explain, "tell where each loop of a C file can run, and why"},
    {"report", command_report, "tell where a run's time went, as tables or as a page"},
    {"devices", command_devices, "list what this machine offers"},
    {"mpi", command_mpi, "build the plug-in for the MPI now on PATH"},
    {"topo", command_topo, "show the channels between a machine's GPUs"},
    {"place", command_place, "give each rank of an MPI program the GPU that suits its traffic"},
    {"serve", command_serve, "share this machine's GPUs over a socket or the network"},
    {"remote", command_remote, "run a CUDA program on the GPUs of such a server"},
    {"top", command_top, "show who is using them"},
    {"video", command_video, "score the quality of many clips"},
    {"nbody", command_nbody, "follow stars or planets under their own gravity"},
    {"ecg", command_ecg, "simulate a heart, and the electrocardiogram that it gives"},
};

static void list_commands(FILE *file)
{
    fputs("usage: yoke COMMAND [ARGS]\n\n"
          "Runs ordinary OpenMP C on every vector unit, GPU and MPI rank at once.\n\n",
          file);
    for (int i = 0; i < COUNT(COMMANDS); i++)
        fprintf(file, "  %-9s %s\n", COMMANDS[i].name, COMMANDS[i].job);
    fputs("\n'yoke COMMAND --help' tells more; 'yoke --version' gives the version.\n", file);
}

static int refuse(struct arena *arena, const char *word)
{
    if (ends_with(word, ".c")) {
        say("'%s' is not a command; did you mean 'yoke run %s'?", word, word);
        return EXIT_MISUSE;
    }
    const char *names = COMMANDS[0].name;
    for (int i = 1; i < COUNT(COMMANDS); i++)
        names = arena_format(arena, "%s%s%s", names, i + 1 < COUNT(COMMANDS) ? ", " : " or ",
                             COMMANDS[i].name);
    say("'%s' is not a command; use %s", word, names);
    return EXIT_MISUSE;
}

static int dispatch(struct arena *arena, int count, char **words)
{
    char *asking[] = {count == 2 ? words[1] : NULL, "--help", NULL};
    if (count == 2 && same_text(words[0], "help"))
        words = asking;
    if (count == 0 || is_help(words[0]) || same_text(words[0], "help")) {
        list_commands(count ? stdout : stderr);
        return count ? 0 : EXIT_MISUSE;
    }
    if (same_text(words[0], "--version"))
        return print_help("yoke " YOKE_VERSION "\n");
    if (same_text(words[0], "--as-rank"))
        return command_rank(arena, count - 1, words + 1);
    for (int i = 0; i < COUNT(COMMANDS); i++)
        if (same_text(words[0], COMMANDS[i].name))
            return COMMANDS[i].run(arena, count - 1, words + 1);
    return refuse(arena, words[0]);
}

int main(int argc, char **argv)
{
    struct arena arena = {0};
    int status = (ends_with(argv[0], "cc") ? command_cc : dispatch)(&arena, argc - 1, argv + 1);
    arena_free(&arena);
    return fflush(stdout) == 0 || status ? status : EXIT_FAILURE;
}
