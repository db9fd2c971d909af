/* Reads a subcommand's flags. */
#ifndef YOKE_CLI_FLAGS_H
#define YOKE_CLI_FLAGS_H

#include "base/command_line.h"

/* getopt_long, in order, over the words after a command's name. At the end or at "--" it returns
 * -1, and `words + optind - 1` is what follows. */
int next_flag(const char *command, int count, char **words, const struct option *flags);

/* The index of the flag's value among `names`, in any case; -1, having said so, if it is none. */
int flag_choice(const char *flag, const char *const *names, int count);

#endif
