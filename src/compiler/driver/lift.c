/* Compiles a file's generated sources side by side, and joins them into one object.
 *
 * Kernels are files of their own so that each gets its instruction set and is optimised, whatever
 * the user's flags are, and so that no name in them can meet one of the user's. */
#include "base/files.h"
#include "base/settings.h"
#include "compiler/driver/build.h"
#include "compiler/emit/isa.h"
#include "compiler/ir/print.h"

#include <errno.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct lifting {
    struct build *build;
    struct unit unit;
    const char *stem; /* of the files that -fyoke-emit writes */
    const char *log;
    struct command join;
    LIST(pid_t) jobs;
    bool unwritable;
};

static void emit_file(struct lifting *lifting, const char *suffix, const char *text)
{
    const char *folder = lifting->build->options.emit_folder;
    if (!folder || lifting->unwritable)
        return;
    const char *path =
        arena_format(lifting->build->arena, "%s/%s%s", folder, lifting->stem, suffix);
    lifting->unwritable = !folder_make(folder) || !file_write(path, text, strlen(text));
    if (lifting->unwritable)
        say("cannot write '%s': %s", path, strerror(errno));
}

static void emit_extras(struct lifting *lifting, int index)
{
    struct arena *arena = lifting->build->arena;
    const struct site *site = lifting->unit.sites.items[index];
    const char *label = arena_format(arena, ".%d", site->line);
    for (int i = 0; i < index; i++)
        if (lifting->unit.sites.items[i]->line == site->line)
            label = arena_format(arena, ".%d-%d", site->line, index);
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (out) {
        kernel_print(site->kernel, out);
        fclose(out);
        emit_file(lifting, arena_format(arena, "%s.ir", label), text);
        free(text);
    }
    if (site->level == LEVEL_ANYWHERE) {
        emit_file(lifting, arena_format(arena, "%s.cu", label), emit_gpu(site, YOKE_LANGUAGE_CUDA));
        emit_file(lifting, arena_format(arena, "%s.cl", label),
                  emit_gpu(site, YOKE_LANGUAGE_OPENCL));
    }
}

static void start_job(struct lifting *lifting, struct command *command, const char *suffix,
                      const char *text)
{
    const char *source = scratch_file(lifting->build, suffix),
               *object = scratch_file(lifting->build, ".o");
    emit_file(lifting, suffix, text);
    command->errors = lifting->log;
    command_add(command, "-w", "-fno-lto", "-c", source, "-o", object, NULL);
    command_add(&lifting->join, object, NULL);
    PUSH(command->arena, lifting->jobs,
         file_write(source, text, strlen(text)) ? command_start(command) : -1);
}

/* Idle lanes may overflow, and kernels reach all memory through bytes. */
static struct command kernel_compiler(struct lifting *lifting, const char *optimise)
{
    struct build *build = lifting->build;
    struct command command = host_compiler(&build->options, ROLE(MACHINE));
    command_add(&command, optimise, "-std=gnu11", "-fPIC", "-fwrapv", "-fno-strict-aliasing",
                "-fno-math-errno", "-I", arena_format(build->arena, "%s/include", build->root),
                NULL);
    if (build_target(build)->front.fast_math)
        command_add(&command, "-ffast-math", NULL);
    return command;
}

static bool compile_all(struct lifting *lifting, const struct survey *survey,
                        const char *call_header)
{
    struct build *build = lifting->build;
    struct command host = host_compiler(&build->options, ROLE(MACHINE) | ROLE(CODE));
    start_job(lifting, &host, ".host.i",
              emit_host(&lifting->unit, survey->text, survey->length, call_header));
    struct command tables = kernel_compiler(lifting, "-O1");
    start_job(lifting, &tables, ".loops.c", emit_tables(&lifting->unit));
    for (enum yoke_isa isa = 0; isa < YOKE_ISA_COUNT; isa++) {
        if (!lifting->unit.isas[isa])
            continue;
        struct command kernels =
            kernel_compiler(lifting, leaves_loops_to_cc(&lifting->unit) ? "-O3" : "-O2");
        command_add_split(&kernels, ISAS[isa].flags);
        start_job(lifting, &kernels, arena_format(build->arena, ".%s.c", ISA_NAMES[isa]),
                  emit_cpu(&lifting->unit, isa));
    }
    bool compiled = true;
    for (int i = 0; i < lifting->jobs.count; i++)
        compiled &= process_wait(lifting->jobs.items[i]) == 0;
    return compiled;
}

/* Sanitizers and OpenMP would each add their library to a partial link, and gcc's linker plug-in
 * would warn of the sections that `target` leaves. */
static struct command joiner(const struct options *options)
{
    struct command all = host_compiler(options, ROLE(MACHINE)), join = {.arena = options->arena};
    for (int i = 0; i < all.words.count; i++)
        if (!starts_with(all.words.items[i], "-f"))
            command_add(&join, all.words.items[i], NULL);
    command_add(&join, "-r", "-nostdlib", "-fno-lto", NULL);
    return join;
}

static bool replace_object(struct lifting *lifting, const char *object)
{
    const char *joined = scratch_file(lifting->build, ".o"), *contents;
    size_t bytes;
    lifting->join.errors = lifting->log;
    command_add(&lifting->join, "-o", joined, NULL);
    return command_run(&lifting->join) == 0 &&
           (contents = read_text(lifting->build, joined, &bytes)) &&
           file_write(object, contents, bytes);
}

static struct unit unit_of(struct build *build, const struct survey *survey)
{
    const struct target *target = build_target(build);
    struct unit unit = {.arena = build->arena,
                        .hash = XXH3_64bits(survey->text, survey->length),
                        .glibc = target->glibc};
    memcpy(unit.isas, target->isas, sizeof unit.isas);
    struct command flags = host_compiler(&build->options, ROLE(MACHINE) | ROLE(CODE));
    for (int i = 0; i < flags.words.count; i++)
        unit.hash =
            XXH3_64bits_withSeed(flags.words.items[i], strlen(flags.words.items[i]), unit.hash);
    for (int i = 0; i < survey->sites.count; i++)
        if (survey->sites.items[i]->kernel)
            PUSH(build->arena, unit.sites, survey->sites.items[i]);
    return unit;
}

static void warn_of_failure(struct lifting *lifting, const char *source)
{
    const char *log = read_text(lifting->build, lifting->log, NULL),
               *error = log ? strstr(log, "error") : NULL;
    error = error ? error : "yoke's headers or a scratch file could not be used";
    say("warning: the loops of '%s' stay as written, since their generated code did not build: "
        "%.*s",
        source, (int)strcspn(error, "\n"), error);
}

bool lift_object(struct build *build, const char *source, const char *object)
{
    struct survey survey;
    if (!survey_source(build, source, &survey) || !survey.sites.count)
        return true;
    if (build->options.explain)
        print_remarks(survey.sites, stderr);
    char *stem = arena_format(build->arena, "%s", basename(source));
    if (ends_with(stem, ".c"))
        stem[strlen(stem) - 2] = '\0';
    struct lifting lifting = {.build = build,
                              .unit = unit_of(build, &survey),
                              .stem = stem,
                              .log = scratch_file(build, ".log"),
                              .join = joiner(&build->options)};
    if (!lifting.unit.sites.count)
        return true;
    for (int i = 0; build->options.emit_folder && i < lifting.unit.sites.count; i++)
        emit_extras(&lifting, i);
    const char *call_header =
        read_text(build, arena_format(build->arena, "%s/include/yoke/call.h", build->root), NULL);
    if (!call_header || !compile_all(&lifting, &survey, call_header) ||
        !replace_object(&lifting, object))
        warn_of_failure(&lifting, source);
    return !lifting.unwritable;
}
