/* `yoke explain` */
#include "cli/commands.h"

static const char HELP[] =
    "usage: yoke explain [--json] SOURCE.c [cc's flags]\n"
    "\n"
    "Tells each OpenMP loop's level, and the reason:\n"
    "\n"
    "  anywhere   it may run on this rank's threads, on GPUs and on other ranks\n"
    "  vector     it runs as yoke's kernel, on this rank's threads\n"
    "  host       it runs as written\n";

int command_explain(struct arena *arena, int count, char **words)
{
    bool as_json = false;
    for (int i = 0; i < count; i++) {
        if (is_help(words[i]))
            return print_help(HELP);
        as_json |= same_text(words[i], "--json");
    }
    struct command command = compiler_command(arena, as_json ? "explain-json" : "explain");
    for (int i = 0; i < count; i++)
        if (!same_text(words[i], "--json"))
            command_add(&command, words[i], NULL);
    command_replace_process(&command);
    return 1;
}
