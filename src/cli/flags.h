/* What `yoke topo` and `yoke place` share in reading their flags and in printing. */
#ifndef YOKE_CLI_FLAGS_H
#define YOKE_CLI_FLAGS_H

#include "base/status.h"

#include <getopt.h>
#include <jansson.h>

/* The `val` of a word that is no flag, and of a mistake, which has been reported. */
enum { FLAG_OPERAND = 1, FLAG_MISUSE = '?' };

/* getopt_long, in order, over the words after a command's name. At the end or at "--" it returns
 * -1, and `words + optind - 1` is what follows. */
int next_flag(const char *command, int count, char **words, const struct option *flags);

/* The index of the flag's value among `names`, in any case; -1, having said so, if it is none. */
int flag_choice(const char *flag, const char *const *names, int count);

/* Releases it. */
void print_json_value(json_t *root);

/* Says the message, and returns EXIT_FAILURE. */
int report_failure(const struct yoke_status *status);

#endif
