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
    const struct survey *survey;
    struct unit unit;
    const char *headers; /* the text that the host's code starts with */
    const char *stem;    /* of the generated files' names */
    const char *folder;  /* in which they are compiled; it ends in a slash */
    const char *log;
    LIST(const char *) objects;
    LIST(pid_t) jobs;
    bool unwritable, has_bad_cost;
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

static void start_host(struct lifting *lifting)
{
    struct command host = host_compiler(&lifting->build->options, ROLE(MACHINE) | ROLE(CODE));
    start_job(lifting, &host, ".host.i",
              emit_host(&lifting->unit, lifting->survey->text, lifting->survey->length,
                        lifting->headers));
}

static void start_tables(struct lifting *lifting)
{
    struct command tables = kernel_compiler(lifting, "-O1");
    start_job(lifting, &tables, ".loops.c", emit_tables(&lifting->unit));
}

/* The tables' job comes first, and then one for each instruction set. */
static void start_kernels(struct lifting *lifting)
{
    struct build *build = lifting->build;
    start_tables(lifting);
    for (enum yoke_isa isa = 0; isa < YOKE_ISA_COUNT; isa++) {
        if (!lifting->unit.isas[isa])
            continue;
        struct command kernels =
            kernel_compiler(lifting, leaves_loops_to_cc(&lifting->unit) ? "-O3" : "-O2");
        command_add_split(&kernels, ISAS[isa].flags);
        start_job(lifting, &kernels, arena_format(build->arena, ".%s.c", ISA_NAMES[isa]),
                  emit_cpu(&lifting->unit, isa));
    }
}

static bool await_jobs(struct lifting *lifting, int first)
{
    bool compiled = true;
    for (int i = first; i < lifting->jobs.count; i++)
        compiled &= process_wait(lifting->jobs.items[i]) == 0;
    lifting->jobs.count = first;
    return compiled;
}

/* cc's linker is run directly, since sanitizers, OpenMP and mpicc would each add their library to
 * a partial link, and gcc's linker plug-in would warn of the sections that `target` leaves. */
static bool join_objects(struct lifting *lifting, const char *joined)
{
    struct build *build = lifting->build;
    size_t bytes;
    const char *only =
        lifting->objects.count == 1 ? read_text(build, lifting->objects.items[0], &bytes) : NULL;
    if (only)
        return file_write(joined, only, bytes);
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
    for (int i = 0; i < lifting->objects.count; i++)
        command_add(&join, lifting->objects.items[i], NULL); /* a null one adds nothing */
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

static void warn_of_failure(struct lifting *lifting, const char *outcome)
{
    const char *log = read_text(lifting->build, lifting->log, NULL),
               *error = log ? strstr(log, "error") : NULL;
    error = error ? error : "yoke's headers or a scratch file could not be used";
    if (!process_interruption())
        say("warning: the loops of '%s' %s, since their generated code did not build: %.*s",
            lifting->survey->source->word, outcome, (int)strcspn(error, "\n"), error);
}

static const char *read_headers(struct build *build)
{
    const char *call =
        read_text(build, arena_format(build->arena, "%s/include/yoke/call.h", build->root), NULL);
    const char *watch =
        read_text(build, arena_format(build->arena, "%s/include/yoke/watch.h", build->root), NULL);
    return call && watch ? arena_format(build->arena, "%s%s", call, watch) : NULL;
}

/* The host's job comes last. */
struct lifting *lift_start(struct build *build, const struct survey *survey)
{
    struct lifting *lifting = NEW(build->arena, struct lifting);
    *lifting = (struct lifting){.build = build, .survey = survey};
    if (!survey->sites.count && !survey->watching.count && !survey->has_streams)
        return lifting;
    char *stem = arena_format(build->arena, "%s", basename(survey->source->word));
    if (ends_with(stem, ".c") || ends_with(stem, ".i"))
        stem[strlen(stem) - 2] = '\0';
    *lifting = (struct lifting){.build = build,
                                .survey = survey,
                                .unit = unit_of(build, survey),
                                .headers = read_headers(build),
                                .stem = stem,
                                .folder = scratch_file(build, "/"),
                                .log = scratch_file(build, ".log")};
    if ((!lifting->unit.sites.count && !survey->watching.count && !survey->has_streams) ||
        !lifting->headers || !folder_make(lifting->folder))
        return lifting;
    for (int i = 0; build->options.emit_folder && i < lifting->unit.sites.count; i++)
        emit_extras(lifting, i);
    if (lifting->unit.sites.count)
        start_kernels(lifting);
    start_host(lifting);
    return lifting;
}

/* cc first sees the expression of a `#pragma yoke cost` in the host's code, on the pragma's line.
 */
static bool blame_costs(struct lifting *lifting)
{
    const char *log = read_text(lifting->build, lifting->log, NULL);
    for (int i = 0; log && i < lifting->unit.sites.count; i++) {
        const struct site *site = lifting->unit.sites.items[i];
        const char *place =
            arena_format(lifting->build->arena, "%s:%d:", basename(site->file), site->cost_line);
        const char *line = site->cost ? strstr(log, place) : NULL,
                   *error = line ? strstr(line, "error: ") : NULL;
        if (error)
            fprintf(stderr, "%s:%d:1: %.*s, in '#pragma yoke cost'\n", site->file, site->cost_line,
                    (int)strcspn(error, "\n"), error);
        lifting->has_bad_cost |= error != NULL;
    }
    return lifting->has_bad_cost;
}

/* Watched copies repeat much of the file, so they are the likeliest part to fail. */
static bool await_host(struct lifting *lifting)
{
    if (await_jobs(lifting, lifting->jobs.count - 1))
        return true;
    if (blame_costs(lifting) || !lifting->unit.watching.count ||
        (!lifting->unit.sites.count && !lifting->survey->has_streams) || process_interruption())
        return false;
    warn_of_failure(lifting, "move their data in every launch");
    lifting->unit.watching.count = 0;
    lifting->objects.count--;
    start_host(lifting);
    return await_jobs(lifting, lifting->jobs.count - 1);
}

/* cc itself may crash on one instruction set's kernels. The others still serve. */
static bool await_kernels(struct lifting *lifting)
{
    if (!lifting->jobs.count)
        return true;
    const char **objects = lifting->objects.items;
    bool compiled = process_wait(lifting->jobs.items[0]) == 0, has_dropped = false;
    for (int isa = 0, job = 1; isa < YOKE_ISA_COUNT; isa++) {
        if (!lifting->unit.isas[isa] || process_wait(lifting->jobs.items[job++]) == 0)
            continue;
        compiled &= isa != YOKE_ISA_SCALAR;
        if (compiled)
            warn_of_failure(
                lifting, arena_format(lifting->build->arena, "get no %s kernels", ISA_NAMES[isa]));
        lifting->unit.isas[isa] = false;
        objects[0] = objects[job - 1] = NULL;
        has_dropped = true;
    }
    lifting->jobs.count = 0;
    if (!compiled || !has_dropped)
        return compiled;
    start_tables(lifting);
    return await_jobs(lifting, 0);
}

bool lift_finish(struct lifting *lifting, const char *object)
{
    if (!object) {
        await_jobs(lifting, 0);
        return true;
    }
    if (lifting->build->options.explain)
        print_remarks(lifting->survey->sites, stderr);
    bool compiled = lifting->jobs.count && await_host(lifting);
    bool lifted = (compiled ? await_kernels(lifting) : await_jobs(lifting, 0)) && compiled &&
                  replace_object(lifting, object);
    if (lifting->survey->is_misused || lifting->has_bad_cost) {
        if (is_ordinary_file(object))
            unlink(object);
        return false;
    }
    if (!lifted && (lifting->unit.sites.count || lifting->survey->has_streams ||
                    (lifting->unit.watching.count && lifting->build->options.watch == WATCH_ALL)))
        warn_of_failure(lifting, "stay as written");
    return !lifting->unwritable;
}
