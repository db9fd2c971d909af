/* The `yoke` command, which is also `yokecc`. */
#include "cli/commands.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char HELP[] =
    "usage: yoke COMMAND [ARGS]\n"
    "\n"
    "Runs ordinary OpenMP C on every vector unit, GPU and MPI rank at once.\n"
    "\n"
    "  run       build a C file if need be, run it, and say who did the work\n"
    "  cc        compile and link, as cc does; also installed as yokecc\n"
    "  explain   tell where each loop of a C file can run, and why\n"
    "  report    tell where a run's time went, as tables or as a page\n"
    "  devices   list what this machine offers\n"
    "  topo      show the channels between a machine's GPUs\n"
    "  place     give each rank of an MPI program the GPU that suits its traffic\n"
    "  serve     share this machine's GPUs over a socket or the network\n"
    "  remote    run a CUDA program on the GPUs of such a server\n"
    "  top       show who is using them\n"
    "  video     score the quality of many clips\n"
    "  nbody     follow stars or planets under their own gravity\n"
    "  ecg       simulate a heart, and the electrocardiogram that it gives\n"
    "\n"
    "'yoke COMMAND --help' tells more; 'yoke --version' gives the version.\n";

bool is_help(const char *word)
{
    return is_one_of(word, "--help -h");
}

int print_help(const char *text)
{
    fputs(text, stdout);
    return 0;
}

bool read_settings(struct arena *arena, struct settings *settings)
{
    struct yoke_status status;
    if (!settings_read(settings, environ, &status)) {
        say("%s", status.message);
        return false;
    }
    if (!*settings->plugin_folder)
        snprintf(settings->plugin_folder, sizeof settings->plugin_folder, "%s/lib/yoke",
                 installation_root(arena));
    return true;
}

void offer_plugins(struct arena *arena)
{
    setenv("YOKE_PLUGINS", arena_format(arena, "%s/lib/yoke", installation_root(arena)), 0);
}

static int dispatch(struct arena *arena, int count, char **words)
{
    static const struct {
        const char *name;
        int (*run)(struct arena *arena, int count, char **words);
    } COMMANDS[] = {
        {"cc", command_cc},           {"explain", command_explain}, {"run", command_run_program},
        {"devices", command_devices}, {"report", command_report},   {"topo", command_topo},
        {"place", command_place},     {"serve", command_serve},     {"remote", command_remote},
        {"top", command_top},         {"video", command_video},     {"nbody", command_nbody},
        {"ecg", command_ecg},         {"--as-rank", command_rank}};
    if (count == 0) {
        fputs(HELP, stderr);
        return EXIT_MISUSE;
    }
    if (is_help(words[0]) || same_text(words[0], "help"))
        return print_help(HELP);
    if (same_text(words[0], "--version"))
        return print_help("yoke " YOKE_VERSION "\n");
    for (int i = 0; i < COUNT(COMMANDS); i++)
        if (same_text(words[0], COMMANDS[i].name))
            return COMMANDS[i].run(arena, count - 1, words + 1);
    say("'%s' is not a command; use run, cc, explain, report, devices, topo, place, serve, remote, "
        "top, video, nbody or ecg",
        words[0]);
    return EXIT_MISUSE;
}

int main(int argc, char **argv)
{
    struct arena arena = {0};
    int status = (ends_with(argv[0], "cc") ? command_cc : dispatch)(&arena, argc - 1, argv + 1);
    arena_free(&arena);
    return fflush(stdout) == 0 || status ? status : EXIT_FAILURE;
}
