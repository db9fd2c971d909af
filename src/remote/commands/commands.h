/* The jobs of yoke-server, which the `yoke` command runs. Each takes its own name and the words
 * after it, and returns the exit status. */
#ifndef YOKE_REMOTE_COMMANDS_COMMANDS_H
#define YOKE_REMOTE_COMMANDS_COMMANDS_H

#include "base/command_line.h"
#include "remote/wire/dial.h"

int job_serve(int count, char **words);
int job_remote(int count, char **words);
int job_top(int count, char **words);

/* main.c. getopt_long, which stops at the first word that is no flag and reports mistakes. */
int next_option(int count, char **words, const struct option *flags);

/* Whom `yoke remote` and `yoke top` call, and as whom. */
struct caller {
    const char *servers, *tenant, *key_file;
    struct address addresses[MOST_SERVERS];
    int address_count;
    struct key key;
};

// clang-format off
#define CALLER_FLAGS {"server", required_argument, NULL, 's'}, \
    {"tenant", required_argument, NULL, 't'}, {"key", required_argument, NULL, 'k'}
// clang-format on

/* caller.c. The first returns whether the flag was one of those, and the second an exit status. */
bool caller_take_flag(struct caller *caller, int flag);
int caller_prepare(struct caller *caller);
/* The server's figures as JSON, in malloc's memory; null on failure. */
char *caller_ask(const struct caller *caller, int server, struct yoke_status *status);

#endif
