#include "common/flags.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

/* What getopt_long returns. The table's flags count up from FIRST. */
enum { OPERAND = 1, HELP = 'h', NO_VALUE = ':', UNKNOWN = '?', FIRST = 256 };

static bool take_choice(struct arena *arena, const struct flag *flag, const char *value)
{
    const char *list = "";
    for (int i = 0; flag->choices[i]; i++) {
        if (strcasecmp(value, flag->choices[i]) == 0) {
            *flag->choice = i;
            return true;
        }
        const char *joint = flag->choices[i + 1] ? ", " : " or ";
        list = arena_format(arena, "%s%s%s", list, i ? joint : "", flag->choices[i]);
    }
    say("--%s cannot be '%.100s'; use %s", flag->name, value, list);
    return false;
}

static bool take_number(const struct flag *flag, const char *value)
{
    char *end;
    double number = strtod(value, &end);
    if (end == value || *end || !(number >= flag->least && number <= flag->most) ||
        (flag->whole && number != floor(number))) {
        say("--%s cannot be '%.100s'; use a %snumber from %.10g to %.10g", flag->name, value,
            flag->whole ? "whole " : "", flag->least, flag->most);
        return false;
    }
    if (flag->whole)
        *flag->whole = (long)number;
    else
        *flag->real = number;
    return true;
}

static bool take(struct arena *arena, const struct flag *flag, const char *value)
{
    if (flag->on)
        *flag->on = true;
    else if (flag->text)
        *flag->text = value;
    else if (flag->texts)
        PUSH(arena, *flag->texts, value);
    else
        return flag->choice ? take_choice(arena, flag, value) : take_number(flag, value);
    return true;
}

static bool take_operand(struct arena *arena, const struct usage *usage, const char *word)
{
    if (usage->operands)
        PUSH(arena, *usage->operands, word);
    else
        say("%s does not take '%.100s'; see 'yoke %s --help'", usage->command, word,
            usage->command);
    return usage->operands;
}

int flags_read(struct arena *arena, const struct usage *usage, int argc, char **argv)
{
    LIST(struct option) options = {0};
    for (const struct flag *flag = usage->flags; flag->name; flag++)
        PUSH(arena, options, {flag->name, !flag->on, NULL, FIRST + options.count});
    PUSH(arena, options, {"help", no_argument, NULL, HELP});
    PUSH(arena, options, {0});
    opterr = 0;
    while (optind < argc) {
        const char *word = argv[optind];
        int found = getopt_long(argc, argv, "-:h", options.items, NULL);
        if (found < 0)
            break;
        if (found == HELP)
            return fputs(usage->help, stdout) < 0;
        if (found == UNKNOWN) {
            say("%s does not take '%.100s'; see 'yoke %s --help'", usage->command, word,
                usage->command);
            return EXIT_MISUSE;
        }
        const char *value = optarg ? optarg : "";
        if (found == NO_VALUE || (optarg && !*value && found != OPERAND)) {
            say("%.100s needs a value; see 'yoke %s --help'", word, usage->command);
            return EXIT_MISUSE;
        }
        if (!(found == OPERAND ? take_operand(arena, usage, value)
                               : take(arena, &usage->flags[found - FIRST], value)))
            return EXIT_MISUSE;
    }
    for (; optind < argc; optind++)
        if (!take_operand(arena, usage, argv[optind]))
            return EXIT_MISUSE;
    return FLAGS_READ;
}
