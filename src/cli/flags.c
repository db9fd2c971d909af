#include "cli/flags.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

int next_flag(const char *command, int count, char **words, const struct option *flags)
{
    opterr = 0;
    const char *word = optind <= count ? words[optind - 1] : "";
    int flag = getopt_long(count + 1, words - 1, "-:h", flags, NULL);
    if (flag == ':')
        say("%s needs a value; see 'yoke %s --help'", word, command);
    else if (flag == '?')
        say("%s does not take '%s'; see 'yoke %s --help'", command, word, command);
    return flag == ':' ? FLAG_MISUSE : flag;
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

void print_json_value(json_t *root)
{
    const char *key, *separator = "{";
    json_t *value;
    /* A line for each field keeps a matrix from taking a line for each number. */
    json_object_foreach(root, key, value)
    {
        printf("%s\n  \"%s\": ", separator, key);
        json_dumpf(value, stdout, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
        separator = ",";
    }
    puts("\n}");
    json_decref(root);
}

int report_failure(const struct yoke_status *status)
{
    say("%s", status->message);
    return EXIT_FAILURE;
}
