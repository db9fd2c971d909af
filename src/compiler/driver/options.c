#include "compiler/driver/options.h"

#include "base/common.h"
#include "base/settings.h"

#include <stdlib.h>

static const char TAKE_A_VALUE[] =
    "-o -x -I -D -U -A -include -imacros -isystem -iquote -idirafter -iprefix -iwithprefix "
    "-iwithprefixbefore -isysroot -imultilib -MF -MT -MQ -MJ -L -l -T -u -z -e -B -Xlinker "
    "-Xassembler "
    "-Xpreprocessor -Xclang -mllvm --param --sysroot -target -aux-info -dumpbase -dumpbase-ext "
    "-dumpdir -wrapper -specs -rpath";

static bool starts_with_any(const char *word, const char *prefixes)
{
    for (; *prefixes; prefixes += strspn(prefixes, " ")) {
        size_t length = strcspn(prefixes, " ");
        if (strncmp(word, prefixes, length) == 0)
            return true;
        prefixes += length;
    }
    return false;
}

static enum role role_of_flag(const char *word)
{
    if (starts_with_any(word, "-o") || same_text(word, "-c"))
        return ROLE_OUTPUT;
    if (starts_with_any(word, "-x"))
        return ROLE_LANGUAGE;
    if (starts_with_any(word, "-M -Wp,-M"))
        return ROLE_DEPENDENCIES;
    if (starts_with_any(word,
                        "-I -D -U -A -i -Wp, -Xpreprocessor -nostdinc -undef -finput-charset"))
        return ROLE_PREPROCESSOR;
    if (starts_with_any(word, "-l -L -Wl, -Xlinker -T -u -z -static -shared -rdynamic -nostdlib "
                              "-nostartfiles -nodefaultlibs") ||
        is_one_of(word, "-e -s -r -pie -no-pie -rpath"))
        return ROLE_LINKER;
    if (starts_with_any(word, "-Wa, -m -target --target --sysroot -B -g -fsanitize -fno-sanitize "
                              "-fPI -fpi -fno-pi -fno-PI "
                              "-fcf-protection -ffast-math -fno-fast-math -ffp-contract -fopenmp= "
                              "-ffile-prefix-map -fdebug-prefix-map"))
        return ROLE_MACHINE;
    if (starts_with_any(word, "-W -pedantic -save-temps") || is_one_of(word, "-w -v -H -P -C -CC"))
        return ROLE_DIAGNOSTICS;
    return ROLE_CODE;
}

static bool read_isas(struct options *options, const char *list, struct yoke_status *status)
{
    options->isas_named = true;
    char *rest = arena_format(options->arena, "%s", list);
    for (char *name; (name = strsep(&rest, ","));) {
        int isa = 0;
        while (isa < YOKE_ISA_COUNT && !same_text(name, ISA_NAMES[isa]))
            isa++;
        if (isa == YOKE_ISA_COUNT)
            return status_fail(
                status, "-fyoke-isa cannot name '%s'; use scalar, sse2, avx2, avx512, neon or wide",
                name);
        options->isas[isa] = true;
    }
    return true;
}

static bool read_own_flag(struct options *options, const char *word, struct yoke_status *status)
{
    const char *value = strchr(word, '=');
    if (same_text(word, "-fyoke-explain"))
        options->explain = true;
    else if (starts_with(word, "-fyoke-emit=") && value[1])
        options->emit_folder = value + 1;
    else if (starts_with(word, "-fyoke-isa="))
        return read_isas(options, value + 1, status);
    else
        return status_fail(status,
                           "'%s' is not a flag; yoke's own are -fyoke-explain, -fyoke-emit=DIR and "
                           "-fyoke-isa=LIST",
                           word);
    return true;
}

static enum mode mode_of(const struct options *options)
{
    bool has_input = false;
    for (int i = 0; i < options->arguments.count; i++)
        has_input |= options->arguments.items[i].role <= ROLE_INPUT ||
                     starts_with(options->arguments.items[i].word, "-l");
    if (!has_input || options_have(options, "-E -S -M -MM -fsyntax-only -### --version --help") ||
        options_find(options, "-print-"))
        return MODE_OTHER;
    return options_have(options, "-c") ? MODE_COMPILE : MODE_LINK;
}

bool options_parse(struct options *options, struct arena *arena, int count, char **words,
                   struct yoke_status *status)
{
    *options = (struct options){.arena = arena};
    const char *language = NULL;
    for (int i = 0; i < count; i++) {
        struct argument argument = {.word = words[i], .language = language};
        if (starts_with(argument.word, "-fyoke-")) {
            if (!read_own_flag(options, argument.word, status))
                return false;
            continue;
        }
        if (argument.word[0] == '-' && argument.word[1]) {
            argument.role = role_of_flag(argument.word);
            if (is_one_of(argument.word, TAKE_A_VALUE) && i + 1 < count)
                argument.value = words[++i];
        } else {
            /* Standard input can be read only once, and cc expands @files itself. */
            bool is_c = language ? same_text(language, "c") : ends_with(argument.word, ".c");
            argument.role = is_c && !strchr("-@", argument.word[0]) ? ROLE_SOURCE : ROLE_INPUT;
        }
        const char *value =
            argument.value ? argument.value : argument.word + MIN(strlen(argument.word), 2U);
        if (argument.role == ROLE_LANGUAGE)
            language = same_text(value, "none") ? NULL : value;
        if (starts_with(argument.word, "-o"))
            options->output = value;
        PUSH(arena, options->arguments, argument);
    }
    options->mode = mode_of(options);
    return true;
}

const char *options_find(const struct options *options, const char *prefix)
{
    for (int i = options->arguments.count - 1; i >= 0; i--)
        if (starts_with(options->arguments.items[i].word, prefix))
            return options->arguments.items[i].word;
    return NULL;
}

bool options_have(const struct options *options, const char *flags)
{
    for (int i = 0; i < options->arguments.count; i++)
        if (is_one_of(options->arguments.items[i].word, flags))
            return true;
    return false;
}

void add_argument(struct command *command, const struct argument *argument)
{
    command_add(command, argument->word, argument->value, NULL);
}

struct command host_compiler(const struct options *options, unsigned roles)
{
    struct command command = {.arena = options->arena};
    const char *chosen = getenv("YOKE_CC");
    command_add_split(&command, chosen ? chosen : "");
    if (!command.words.count)
        command_add(&command, "cc", NULL);
    command_add(&command, "-fopenmp", "-ffp-contract=off", NULL);
    for (int i = 0; i < options->arguments.count; i++)
        if (roles >> options->arguments.items[i].role & 1)
            add_argument(&command, &options->arguments.items[i]);
    return command;
}
