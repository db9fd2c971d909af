/* What yoke's commands share in reading their flags and in ending. */
#ifndef YOKE_BASE_COMMAND_LINE_H
#define YOKE_BASE_COMMAND_LINE_H

#include "base/status.h"

#include <getopt.h>

/* The `val` of a word that is no flag, and of a mistake, which has been reported. */
enum { FLAG_OPERAND = 1, FLAG_MISUSE = '?' };

/* getopt_long, with messages that name `command`. `letters` has a colon after its sign. */
int read_flag(const char *command, int count, char **words, const char *letters,
              const struct option *flags);

/* These say the message, and return EXIT_FAILURE and EXIT_MISUSE. */
int report_failure(const struct yoke_status *status);
int report_misuse(const struct yoke_status *status);

#endif
