#include "compiler/driver/options.h"

#include "base/common.h"
#include "base/settings.h"
#include "compiler/driver/response.h"

#include <stdlib.h>

static const char TAKE_A_VALUE[] =
    "-o -x -I -D -U -A -include -imacros -isystem -iquote -idirafter -iprefix -iwithprefix "
    "-iwithprefixbefore -isysroot -imultilib -MF -MT -MQ -MJ -L -l -T -u -z -e -B -Xlinker "
    "-Xassembler "
    "-Xpreprocessor -Xclang -mllvm --param --sysroot -target -aux-info -dumpbase -dumpbase-ext "
    "-dumpdir -wrapper -specs -rpath -include-pch -ivfsoverlay -imultiarch -resource-dir "
    "--specs --config --serialize-diagnostics";

/* cc's long spellings of the flags that yoke must recognise. Each may take its value after `=`. */
static const struct {
    const char *spelling, *flag;
} LONG_FLAGS[] = {{"--compile", "-c"},
                  {"--preprocess", "-E"},
                  {"--assemble", "-S"},
                  {"--output", "-o"},
                  {"--language", "-x"},
                  {"--shared", "-shared"},
                  {"--static", "-static"},
                  {"--include", "-include"},
                  {"--imacros", "-imacros"},
                  {"--include-directory", "-I"},
                  {"--define-macro", "-D"},
                  {"--undefine-macro", "-U"},
                  {"--dependencies", "-M"},
                  {"--user-dependencies", "-MM"},
                  {"--write-dependencies", "-MD"},
                  {"--write-user-dependencies", "-MMD"},
                  {"--debug", "-g"},
                  {"--verbose", "-v"},
                  {"--save-temps", "-save-temps"}};

static struct argument shortened(const char *word)
{
    for (int i = 0; i < COUNT(LONG_FLAGS) && starts_with(word, "--"); i++) {
        if (!starts_with(word, LONG_FLAGS[i].spelling))
            continue;
        const char *rest = word + strlen(LONG_FLAGS[i].spelling);
        if (!*rest || (*rest == '=' && is_one_of(LONG_FLAGS[i].flag, TAKE_A_VALUE)))
            return (struct argument){.word = LONG_FLAGS[i].flag, .value = *rest ? rest + 1 : NULL};
    }
    return (struct argument){.word = word};
}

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
                              "-ffile-prefix-map -fdebug-prefix-map -fdebug-compilation-dir "
                              "-ffile-compilation-dir -fno-omit-frame-pointer"))
        return ROLE_MACHINE;
    if (starts_with_any(word, "-W -pedantic -save-temps") || is_one_of(word, "-w -v -H -P -C -CC"))
        return ROLE_DIAGNOSTICS;
    return ROLE_CODE;
}

/* CMake gives clang a precompiled header as `-Xclang -include-pch -Xclang FILE`. */
static bool includes_through_clang(const struct options *options, const struct argument *flag)
{
    if (!same_text(flag->word, "-Xclang") || !flag->value)
        return false;
    const struct argument *before =
        options->arguments.count ? &options->arguments.items[options->arguments.count - 1] : flag;
    return is_one_of(flag->value, "-include -include-pch") ||
           (same_text(before->word, "-Xclang") &&
            is_one_of(before->value, "-include -include-pch"));
}

const char *source_language(const struct argument *source)
{
    if (source->language)
        return source->language;
    return ends_with(source->word, ".c") ? "c" : ends_with(source->word, ".i") ? "cpp-output" : "";
}

/* Standard input can be read only once, and an @file that is left is cc's to read. */
static enum role role_of_file(const struct argument *file)
{
    return is_one_of(source_language(file), "c cpp-output") && !strchr("-@", file->word[0])
               ? ROLE_SOURCE
               : ROLE_INPUT;
}

static bool read_showme(struct options *options, const char *word, struct yoke_status *status)
{
    static const char *const FLAGS[] = {[SHOW_ALL] = "--showme",
                                        [SHOW_COMPILE] = "--showme:compile",
                                        [SHOW_LINK] = "--showme:link",
                                        [SHOW_VERSION] = "--showme:version"};
    for (options->show = SHOW_ALL; options->show <= SHOW_VERSION; options->show++)
        if (same_text(word, FLAGS[options->show]))
            return true;
    return status_fail(status,
                       "'%.100s' is not a flag; use --showme, --showme:compile, --showme:link or "
                       "--showme:version",
                       word);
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
    if (starts_with(word, "--showme"))
        return read_showme(options, word, status);
    if (same_text(word, "-fyoke-explain"))
        options->explain = true;
    else if (same_text(word, "-fyoke-exact"))
        options->exact = true;
    else if (same_text(word, "-fyoke-pack=none"))
        options->never_packs = true;
    else if (is_one_of(word, "-fyoke-watch=all -fyoke-watch=none"))
        options->watch = same_text(value, "=all") ? WATCH_ALL : WATCH_NONE;
    else if (starts_with(word, "-fyoke-emit=") && value[1])
        options->emit_folder = value + 1;
    else if (starts_with(word, "-fyoke-isa="))
        return read_isas(options, value + 1, status);
    else
        return status_fail(
            status,
            "'%s' is not a flag; yoke's own are -fyoke-exact, -fyoke-explain, "
            "-fyoke-emit=DIR, -fyoke-isa=LIST, -fyoke-pack=none and -fyoke-watch=all or none",
            word);
    return true;
}

/* cc precompiles a header, and links nothing for it. */
static bool reaches_linker(const struct argument *argument)
{
    if (argument->role > ROLE_INPUT)
        return starts_with_any(argument->word, "-l -Wl, -Xlinker");
    const char *dot = strrchr(argument->word, '.');
    return argument->language ? !ends_with(argument->language, "-header")
                              : !dot || !is_one_of(dot, ".h .hh .hpp .hxx .H");
}

static enum mode mode_of(const struct options *options)
{
    bool has_input = false;
    for (int i = 0; i < options->arguments.count; i++)
        has_input |= reaches_linker(&options->arguments.items[i]);
    if (!has_input ||
        options_have(options, "-E -S -M -MM -fsyntax-only -### --version --help --analyze "
                              "-dumpversion -dumpfullversion -dumpmachine -dumpspecs") ||
        options_find(options, "-print-") || options_find(options, "--print-"))
        return MODE_OTHER;
    return options_have(options, "-c") ? MODE_COMPILE : MODE_LINK;
}

bool options_parse(struct options *options, struct arena *arena, int count, char **given,
                   struct yoke_status *status)
{
    *options = (struct options){.arena = arena};
    for (int i = 0; i < count; i++)
        options->from_response_file |= given[i][0] == '@';
    word_list words = {0};
    if (!response_expand(arena, count, given, &words, status))
        return false;
    const char *language = NULL;
    for (int i = 0; i < words.count; i++) {
        struct argument argument = shortened(words.items[i]);
        argument.language = language;
        if (starts_with_any(argument.word, "-fyoke- --showme")) {
            if (!read_own_flag(options, argument.word, status))
                return false;
            continue;
        }
        if (argument.word[0] == '-' && argument.word[1]) {
            if (!argument.value && is_one_of(argument.word, TAKE_A_VALUE) && i + 1 < words.count)
                argument.value = words.items[++i];
            argument.role = includes_through_clang(options, &argument)
                                ? ROLE_PREPROCESSOR
                                : role_of_flag(argument.word);
        } else {
            argument.role = role_of_file(&argument);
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

struct command host_program(struct arena *arena)
{
    struct command command = {.arena = arena};
    const char *chosen = getenv("YOKE_CC");
    command_add_split(&command, chosen ? chosen : "");
    if (!command.words.count)
        command_add(&command, "cc", NULL);
    return command;
}

struct command host_compiler(const struct options *options, unsigned roles)
{
    struct command command = host_program(options->arena);
    command_add(&command, "-fopenmp", "-ffp-contract=off", NULL);
    for (int i = 0; i < options->arguments.count; i++)
        if (roles >> options->arguments.items[i].role & 1)
            add_argument(&command, &options->arguments.items[i]);
    return command;
}
