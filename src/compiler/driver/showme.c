/* Answers --showme and its kind, as mpicc does, for builds that compile or link by other means. */
#include "compiler/driver/build.h"

#include <stdlib.h>

/* Only a word that needs them gets quotes, since `$(yokecc --showme:link)` would not remove any. */
static void print_word(const char *word)
{
    if (*word && !strpbrk(word, " \t\n\"'\\$`&|;<>()*?[#~")) {
        fputs(word, stdout);
        return;
    }
    putchar('\'');
    for (; *word; word++)
        printf(*word == '\'' ? "'\\%c'" : "%c", *word);
    putchar('\'');
}

static void print_words(const struct command *command, int first)
{
    for (int i = first; i < command->words.count; i++) {
        print_word(command->words.items[i]);
        putchar(i + 1 < command->words.count ? ' ' : '\n');
    }
}

/* All that decides an object's contents, other than its source and flags. */
static int print_version(struct build *build)
{
    const char *digests =
        read_text(build, arena_format(build->arena, "%s/libexec/yoke/digests", build->root), NULL);
    struct command command = host_compiler(&build->options, 0);
    printf("yoke " YOKE_VERSION "\n%s", digests ? digests : "");
    print_words(&command, 0);
    fflush(stdout);
    command_add(&command, "--version", NULL);
    return run_cc(build, &command);
}

int show(struct build *build)
{
    const struct options *options = &build->options;
    if (options->show == SHOW_VERSION)
        return print_version(build);
    struct command command = host_compiler(options, options->show == SHOW_ALL ? EVERY_ROLE : 0);
    int first = options->show == SHOW_ALL ? 0 : host_program(build->arena).words.count;
    bool links = !options->arguments.count || options->mode == MODE_LINK;
    if (options->show == SHOW_LINK || (options->show == SHOW_ALL && links))
        add_runtime_flags(build, &command);
    print_words(&command, first);
    return fflush(stdout) == 0 ? 0 : EXIT_FAILURE;
}
