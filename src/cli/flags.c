#include "cli/flags.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

int next_flag(const char *command, int count, char **words, const struct option *flags)
{
    return read_flag(command, count + 1, words - 1, "-:h", flags);
}

int flag_choice(const char *flag, const char *const *names, int count)
{
    char list[128] = "";
    for (int i = 0; i < count; i++) {
        if (strcasecmp(optarg, names[i]) == 0)
            return i;
        snprintf(list + strlen(list), sizeof list - strlen(list), "%s%s",
                 !i               ? ""
                 : i == count - 1 ? " or "
                                  : ", ",
                 names[i]);
    }
    say("%s cannot be '%s'; use %s", flag, optarg, list);
    return -1;
}
