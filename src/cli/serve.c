/* `yoke serve`. The server is a program of its own, so that nothing else needs its libraries. */
#include "cli/commands.h"

#include <stdlib.h>
#include <unistd.h>

static const char HELP[] =
    "usage: yoke serve [--listen ADDRESS]... [--tenants FILE] [FLAGS]\n"
    "       yoke serve --add-tenant NAME --tenants FILE [TERMS] > KEY-FILE\n"
    "\n"
    "Shares this machine's GPUs with the programs that 'yoke remote' runs.\n"
    "\n"
    "  --listen ADDRESS     unix:PATH, or tcp:HOST:PORT, which is TLS and needs tenants;\n"
    "                       by default $XDG_RUNTIME_DIR/yoke.sock, or else ~/.yoke.sock\n"
    "  --tenants FILE       who may come with a key; SIGHUP reads it again\n"
    "  --socket-mode MODE   who may reach a Unix socket; all but its owner need a key (600)\n"
    "  --metrics HOST:PORT  serve Prometheus's metrics at /metrics, in plain HTTP\n"
    "  --watchdog SECONDS   end a client whose kernel runs longer than this (60)\n"
    "  --drain SECONDS      how long clients may go on after SIGTERM (30)\n"
    "\n"
    "--add-tenant adds one to FILE, and prints the key file that its clients need. Its terms:\n"
    "\n"
    "  --weight W           its share of a busy GPU is in proportion to this (1)\n"
    "  --memory SIZE        its quota over all GPUs, such as 512M or 8G (unlimited)\n"
    "  --priority LEVEL     low, normal or high; a higher level always goes first (normal)\n"
    "  --clients N          how many connections it may have at once (64)\n";

int run_server(struct arena *arena, const char *job, const char *help, int count, char **words)
{
    /* Each flag but --json and --once has a value. What follows the flags is a program's own. */
    for (int i = 0; i < count && *words[i] == '-' && !same_text(words[i], "--"); i++) {
        if (is_help(words[i]))
            return print_help(help);
        i += !strchr(words[i], '=') && !is_one_of(words[i], "--json --once");
    }
    const char *server = helper_path(arena, "yoke-server");
    if (access(server, X_OK) != 0) {
        say("this yoke was built without its GPU server, which needs the CUDA 13 toolkit's "
            "headers, OpenSSL 3, libevent, inih and uthash");
        return EXIT_FAILURE;
    }
    struct command command = {.arena = arena};
    command_add(&command, server, job, NULL);
    command_add_all(&command, (const char *const *)words, count);
    command_replace_process(&command);
    return EXIT_FAILURE;
}

int command_serve(struct arena *arena, int count, char **words)
{
    return run_server(arena, "serve", HELP, count, words);
}
