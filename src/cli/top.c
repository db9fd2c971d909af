/* `yoke top` */
#include "cli/commands.h"

static const char HELP[] =
    "usage: yoke top [--server ADDRESS] [--tenant NAME] [--key FILE] [--once | --json]\n"
    "\n"
    "Shows the GPUs and the tenants of 'yoke serve': their clients, their memory, and their GPU\n"
    "time in the last second and in all. The server's owner sees every tenant, and a tenant only\n"
    "itself. On a terminal it repeats each second.\n"
    "\n"
    "  --server, --tenant, --key   as for 'yoke remote'\n"
    "  --once                      print the tables once\n"
    "  --json                      print the figures once, as JSON\n";

int command_top(struct arena *arena, int count, char **words)
{
    return run_server(arena, "top", HELP, count, words);
}
