/* Learns from cc's predefined macros and the user's flags what the code is being built for. */
#include "compiler/driver/build.h"

#include <elf.h>
#include <limits.h>
#include <stdlib.h>

#ifdef __aarch64__
enum { OWN_MACHINE = EM_AARCH64 };
#else
enum { OWN_MACHINE = EM_X86_64 };
#endif

bool has_runtime_for(struct build *build, int machine)
{
    bool found = machine == OWN_MACHINE;
    for (int i = 0; i < build->options.arguments.count && !found; i++) {
        const struct argument *flag = &build->options.arguments.items[i];
        found = starts_with(flag->word, "-L") &&
                is_ordinary_file(arena_format(build->arena, "%s/libyoke.a",
                                              flag->value ? flag->value : flag->word + 2));
    }
    return found;
}

/* The value of a macro, or -1 if it is not defined. */
static long macro(struct build *build, const char *macros, const char *name)
{
    const char *line = arena_format(build->arena, "#define %s ", name),
               *found = strstr(macros, line);
    return found ? strtol(found + strlen(line), NULL, 10) : -1;
}

/* ThreadSanitizer would see a runtime's copies but not its synchronisation, and report races that
 * are not there, unless the runtime was built with it too. */
static bool hides_synchronisation(const struct options *options)
{
    bool wanted = false;
    for (int i = 0; i < options->arguments.count; i++) {
        const char *flag = options->arguments.items[i].word;
        wanted |= starts_with(flag, "-fsanitize=") && strstr(flag, "thread");
    }
    return wanted && !strstr(OWN_SANITIZERS, "thread");
}

static const char *refusal_of(struct build *build, const char *macros)
{
    static const char *const UNSUPPORTED[] = {"-fsingle-precision-constant",
                                              "-ftrapv",
                                              "-frounding-math",
                                              "-fsignaling-nans",
                                              "-fpack-struct",
                                              "-mms-bitfields",
                                              "-fsso-struct",
                                              "--coverage",
                                              "-fprofile-arcs",
                                              "-fprofile-generate",
                                              "-gsplit-dwarf",
                                              "-fno-openmp",
                                              "-mgeneral-regs-only",
                                              "-fopenmp-targets",
                                              "-masm=intel",
                                              "-emit-llvm",
                                              "@"};
    for (int i = 0; i < COUNT(UNSUPPORTED); i++) {
        const char *flag = options_find(&build->options, UNSUPPORTED[i]);
        if (flag)
            return arena_format(build->arena, "yoke lifts nothing under '%s'", flag);
    }
    if (hides_synchronisation(&build->options))
        return "yoke lifts nothing under '-fsanitize=thread'";
    bool known =
        macro(build, macros, "__SSE2_MATH__") > 0 || macro(build, macros, "__AARCH64EL__") > 0;
    if (!known || macro(build, macros, "__LP64__") < 0 ||
        MAX(macro(build, macros, "__FLT_EVAL_METHOD__"), 0) % 16) /* clang lists none */
        return "yoke lifts loops only for x86-64 and AArch64, with IEEE arithmetic";
    if (!has_runtime_for(build, macro(build, macros, "__aarch64__") > 0 ? EM_AARCH64 : EM_X86_64))
        return "no -L names a folder with a libyoke.a for the machine that cc builds for";
    return NULL;
}

/* With -march there is one kernel, for that processor; without, one for each that may turn up. */
static void choose_isas(struct build *build, const char *macros, bool *isas)
{
    bool arm = macro(build, macros, "__aarch64__") > 0;
    bool avx512 = macro(build, macros, "__AVX512VL__") > 0 &&
                  macro(build, macros, "__AVX512DQ__") > 0 &&
                  macro(build, macros, "__AVX512BW__") > 0;
    enum yoke_isa least = arm                                    ? YOKE_ISA_NEON
                          : avx512                               ? YOKE_ISA_AVX512
                          : macro(build, macros, "__AVX2__") > 0 ? YOKE_ISA_AVX2
                                                                 : YOKE_ISA_SSE2;
    enum yoke_isa most = arm || options_find(&build->options, "-march=") ? least : YOKE_ISA_AVX512;
    for (enum yoke_isa isa = 0; isa < YOKE_ISA_COUNT; isa++) {
        bool possible = isa == YOKE_ISA_WIDE || arm == (isa == YOKE_ISA_NEON);
        isas[isa] = build->options.isas_named ? build->options.isas[isa] && possible
                                              : least <= isa && isa <= most;
    }
    isas[YOKE_ISA_SCALAR] = true;
}

static void describe_language(struct build *build, const char *macros, struct front_options *front)
{
    long version = macro(build, macros, "__STDC_VERSION__");
    const char *year = version > 201710   ? "2x"
                       : version > 199901 ? "17"
                       : version > 199409 ? "99"
                                          : "89";
    const char **flags = NEW_ARRAY(build->arena, const char *, 4);
    flags[0] = macro(build, macros, "__aarch64__") > 0 ? "--target=aarch64-linux-gnu"
                                                       : "--target=x86_64-linux-gnu";
    flags[1] = arena_format(build->arena, "-std=%s%s",
                            macro(build, macros, "__STRICT_ANSI__") > 0 ? "c" : "gnu", year);
    flags[2] = macro(build, macros, "__CHAR_UNSIGNED__") > 0 ? "-funsigned-char" : "-fsigned-char";
    flags[3] =
        options_have(&build->options, "-fshort-enums") ? "-fshort-enums" : "-fno-short-enums";
    front->flags = flags;
    front->flag_count = 4;
    front->from_gcc = macro(build, macros, "__clang__") < 0;
    front->signed_wraps = options_have(&build->options, "-fwrapv -fno-strict-overflow");
    front->exact = build->options.exact;
    front->aliases_freely = options_have(&build->options, "-fno-strict-aliasing") ||
                            !options_have(&build->options, "-O2 -O3 -Os -Ofast");
    front->fast_math = macro(build, macros, "__FAST_MATH__") > 0;
    const char *contraction = options_find(&build->options, "-ffp-contract=");
    front->contracts = contraction && !same_text(contraction, "-ffp-contract=off");
    front->interposable =
        macro(build, macros, "__PIC__") > 0 && macro(build, macros, "__PIE__") < 0 &&
        !options_have(&build->options, "-fno-semantic-interposition -fvisibility=hidden");
}

/* A file with nothing to lift is compiled a second time to be watched, which must stay brief. */
static void choose_watching(struct build *build, struct front_options *front)
{
    enum { FEW_TOKENS = 1200 };
    const struct options *options = &build->options;
    front->never_packs = build->options.never_packs;
    front->never_watches =
        options->watch == WATCH_NONE || options_find(options, "-finstrument-functions") ||
        options_have(options,
                     "-ffreestanding -fsplit-stack -fsanitize=safe-stack -fsanitize=hwaddress -pg");
    front->collects_garbage =
        options->watch != WATCH_ALL && options_have(options, "-ffunction-sections");
    front->watched_tokens = options->watch == WATCH_ALL      ? LONG_MAX
                            : options_find(options, "-flto") ? 0
                            : options->mode == MODE_LINK     ? 16 * FEW_TOKENS
                                                             : FEW_TOKENS;
    for (int i = 0; i < options->arguments.count; i++)
        if (starts_with(options->arguments.items[i].word, "-ffile-prefix-map="))
            PUSH(build->arena, front->prefix_maps,
                 strchr(options->arguments.items[i].word, '=') + 1);
}

void ask_for_target(struct build *build)
{
    if (build->predefined.file)
        return;
    struct command command = host_compiler(&build->options, ROLE(MACHINE) | ROLE(CODE));
    command.output = build->predefined.file = scratch_file(build, ".h");
    command.errors = "/dev/null";
    command_add(&command, "-E", "-dM", "-include", "limits.h", "-x", "c", "/dev/null", NULL);
    build->predefined.process = start_cc(build, &command);
}

const struct target *build_target(struct build *build)
{
    if (build->target)
        return build->target;
    struct target *target = build->target = NEW(build->arena, struct target);
    ask_for_target(build);
    const char *macros = process_wait(build->predefined.process) == 0
                             ? read_text(build, build->predefined.file, NULL)
                             : NULL;
    macros = macros ? macros : "";
    target->front.refusal = refusal_of(build, macros);
    target->glibc = build->options.exact ? 0 : (int)MAX(macro(build, macros, "__GLIBC_MINOR__"), 0);
    describe_language(build, macros, &target->front);
    choose_watching(build, &target->front);
    choose_isas(build, macros, target->isas);
    return target;
}
