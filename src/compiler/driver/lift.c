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
#include <unistd.h>

struct lifting {
    struct build *build;
    struct unit unit;
    const char *stem;   /* of the generated files' names */
    const char *folder; /* in which they are compiled; it ends in a slash */
    const char *log;
    LIST(const char *) objects;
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

/* Debuggers get the name that -fyoke-emit gives the file, and no scratch path. */
static void start_job(struct lifting *lifting, struct command *command, const char *suffix,
                      const char *text)
{
    struct build *build = lifting->build;
    const char *source =
                   arena_format(build->arena, "%s%.200s%s", lifting->folder, lifting->stem, suffix),
               *object = scratch_file(build, ".o");
    emit_file(lifting, suffix, text);
    if (ends_with(suffix, ".c") && options_find(&build->options, "-g"))
        text = repeat_line_marks(build->arena, text);
    command->errors = lifting->log;
    command_add(command, arena_format(build->arena, "-ffile-prefix-map=%s=", lifting->folder), "-w",
                "-fno-lto", "-c", source, "-o", object, NULL);
    PUSH(build->arena, lifting->objects, object);
    PUSH(build->arena, lifting->jobs,
         file_write(source, text, strlen(text)) ? start_cc(build, command) : -1);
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

/* cc's linker is run directly, since sanitizers, OpenMP and mpicc would each add their library to
 * a partial link, and gcc's linker plug-in would warn of the sections that `target` leaves. */
static bool join_objects(struct lifting *lifting, const char *joined)
{
    struct build *build = lifting->build;
    struct command ask = host_compiler(&build->options, ROLE(MACHINE));
    ask.output = scratch_file(build, ".txt");
    ask.errors = lifting->log;
    command_add(&ask, "-print-prog-name=ld", NULL);
    const char *linker = run_cc(build, &ask) == 0 ? read_text(build, ask.output, NULL) : NULL;
    if (!linker)
        return false;
    struct command join = {.arena = build->arena, .errors = lifting->log};
    command_add(&join, arena_copy(build->arena, linker, strcspn(linker, "\n")), "-r", "-o", joined,
                NULL);
    command_add_all(&join, lifting->objects.items, lifting->objects.count);
    return command_run(&join) == 0;
}

/* A rename leaves cc's object whole if the disk is full, and spares a cache's hard link to it. */
static bool replace_object(struct lifting *lifting, const char *object)
{
    struct build *build = lifting->build;
    if (!is_ordinary_file(object)) /* such as /dev/null */
        return true;
    const char *joined = arena_format(build->arena, "%.*s.%s.o", (int)(basename(object) - object),
                                      object, basename(build->scratch));
    bool replaced = join_objects(lifting, joined) && rename(joined, object) == 0;
    if (!replaced)
        unlink(joined);
    return replaced;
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

bool lift_object(struct build *build, const struct survey *survey, const char *object)
{
    const char *source = survey->source->word;
    if (!survey->sites.count)
        return true;
    if (build->options.explain)
        print_remarks(survey->sites, stderr);
    char *stem = arena_format(build->arena, "%s", basename(source));
    if (ends_with(stem, ".c") || ends_with(stem, ".i"))
        stem[strlen(stem) - 2] = '\0';
    struct lifting lifting = {.build = build,
                              .unit = unit_of(build, survey),
                              .stem = stem,
                              .folder = scratch_file(build, "/"),
                              .log = scratch_file(build, ".log")};
    if (!lifting.unit.sites.count)
        return true;
    for (int i = 0; build->options.emit_folder && i < lifting.unit.sites.count; i++)
        emit_extras(&lifting, i);
    const char *call_header =
        read_text(build, arena_format(build->arena, "%s/include/yoke/call.h", build->root), NULL);
    bool lifted = call_header && folder_make(lifting.folder) &&
                  compile_all(&lifting, survey, call_header) && replace_object(&lifting, object);
    if (!lifted && !process_interruption())
        warn_of_failure(&lifting, source);
    return !lifting.unwritable;
}
