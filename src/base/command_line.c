#include "base/command_line.h"

#include "base/common.h"

#include <stdlib.h>

int read_flag(const char *command, int count, char **words, const char *letters,
              const struct option *flags)
{
    opterr = 0;
    const char *word = optind < count ? words[optind] : "";
    int flag = getopt_long(count, words, letters, flags, NULL);
    if (flag == ':')
        say("%s needs a value; see 'yoke %s --help'", word, command);
    else if (flag == '?')
        say("%s does not take '%s'; see 'yoke %s --help'", command, word, command);
    return flag == ':' ? FLAG_MISUSE : flag;
}

int report_failure(const struct yoke_status *status)
{
    say("%s", status->message);
    return EXIT_FAILURE;
}

int report_misuse(const struct yoke_status *status)
{
    say("%s", status->message);
    return EXIT_MISUSE;
}
