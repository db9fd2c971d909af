#include "compiler/driver/generate.h"

#include "base/files.h"
#include "base/settings.h"
#include "compiler/emit/isa.h"
#include "compiler/ir/print.h"

#include <errno.h>
#include <stdlib.h>

static const char *read_headers(struct build *build)
{
    const char *call =
        read_text(build, arena_format(build->arena, "%s/include/yoke/call.h", build->root), NULL);
    const char *watch =
        read_text(build, arena_format(build->arena, "%s/include/yoke/watch.h", build->root), NULL);
    return call && watch ? arena_format(build->arena, "%s%s", call, watch) : NULL;
}

bool generator_open(struct generator *generator)
{
    struct build *build = generator->build;
    char *stem = arena_format(build->arena, "%s", basename(generator->survey->source->word));
    if (ends_with(stem, ".c") || ends_with(stem, ".i"))
        stem[strlen(stem) - 2] = '\0';
    generator->stem = stem;
    generator->headers = read_headers(build);
    generator->folder = scratch_file(build, "/");
    return generator->headers && folder_make(generator->folder);
}

static void emit_file(struct generator *generator, const char *suffix, const char *text)
{
    const char *folder = generator->build->options.emit_folder;
    if (!folder || generator->unwritable)
        return;
    const char *path =
        arena_format(generator->build->arena, "%s/%s%s", folder, generator->stem, suffix);
    generator->unwritable = !folder_make(folder) || !file_write(path, text, strlen(text));
    if (generator->unwritable)
        say("cannot write '%s': %s", path, strerror(errno));
}

static void emit_extras(struct generator *generator, int index)
{
    struct arena *arena = generator->build->arena;
    const struct site *site = generator->unit.sites.items[index];
    const char *label = arena_format(arena, ".%d", site->line);
    for (int i = 0; i < index; i++)
        if (generator->unit.sites.items[i]->line == site->line)
            label = arena_format(arena, ".%d-%d", site->line, index);
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (out) {
        kernel_print(site->kernel, out);
        fclose(out);
        emit_file(generator, arena_format(arena, "%s.ir", label), text);
        free(text);
    }
    if (site->level == LEVEL_ANYWHERE) {
        emit_file(generator, arena_format(arena, "%s.cu", label),
                  emit_gpu(site, YOKE_LANGUAGE_CUDA));
        emit_file(generator, arena_format(arena, "%s.cl", label),
                  emit_gpu(site, YOKE_LANGUAGE_OPENCL));
    }
}

void generate_extras(struct generator *generator)
{
    for (int i = 0; generator->build->options.emit_folder && i < generator->unit.sites.count; i++)
        emit_extras(generator, i);
}

/* Returns its path, or null. It has the name that -fyoke-emit gives it. */
static const char *write_source(struct generator *generator, const char *suffix, const char *text)
{
    struct build *build = generator->build;
    const char *path =
        arena_format(build->arena, "%s%.200s%s", generator->folder, generator->stem, suffix);
    emit_file(generator, suffix, text);
    if (ends_with(suffix, ".c") && options_find(&build->options, "-g"))
        text = repeat_line_marks(build->arena, text);
    return file_write(path, text, strlen(text)) ? path : NULL;
}

/* Debuggers get no scratch path. */
static struct part add_job(struct generator *generator, struct command command, const char *source)
{
    struct build *build = generator->build;
    if (!source)
        return (struct part){0};
    const char *object = scratch_file(build, ".o");
    command_add(&command, arena_format(build->arena, "-ffile-prefix-map=%s=", generator->folder),
                "-w", "-fno-lto", "-c", source, "-o", object, NULL);
    return (struct part){jobs_add(&generator->jobs, command), object};
}

struct part generate_host(struct generator *generator)
{
    const struct survey *survey = generator->survey;
    const char *text =
        emit_host(&generator->unit, survey->text, survey->length, generator->headers);
    return add_job(generator, host_compiler(&generator->build->options, ROLE(MACHINE) | ROLE(CODE)),
                   write_source(generator, ".host.i", text));
}

/* Idle lanes may overflow, and kernels reach all memory through bytes. */
static struct command kernel_compiler(struct generator *generator, enum yoke_isa isa)
{
    struct build *build = generator->build;
    struct command command = host_compiler(&build->options, ROLE(MACHINE));
    bool vectorises = isa != YOKE_ISA_SCALAR && leaves_loops_to_cc(&generator->unit);
    command_add(&command, vectorises ? "-O3" : "-O2", "-std=gnu11", "-fPIC", "-fwrapv",
                "-fno-strict-aliasing", "-fno-math-errno", "-falign-loops=32", "-I",
                arena_format(build->arena, "%s/include", build->root), NULL);
    if (build_target(build)->front.fast_math)
        command_add(&command, "-ffast-math", NULL);
    command_add_split(&command, ISAS[isa].flags);
    return command;
}

/* To start cc once more would take longer than to compile the tables. */
struct part generate_kernels(struct generator *generator, enum yoke_isa isa)
{
    struct command command = kernel_compiler(generator, isa);
    if (isa == YOKE_ISA_SCALAR) {
        const char *tables = write_source(generator, ".loops.c", emit_tables(&generator->unit));
        if (!tables)
            return (struct part){0};
        command_add(&command, "-include", tables, NULL);
    }
    const char *suffix = arena_format(generator->build->arena, ".%s.c", ISA_NAMES[isa]);
    return add_job(generator, command,
                   write_source(generator, suffix, emit_cpu(&generator->unit, isa)));
}
