/* Joins a file's generated parts into one object, and does without those that cc fails on. */
#include "base/files.h"
#include "base/settings.h"
#include "compiler/driver/generate.h"

#include <unistd.h>

struct lifting {
    struct generator generator;
    struct part host, kernels[YOKE_ISA_COUNT];
    const struct job *naming; /* it prints the name of cc's linker */
    const char *log;          /* of the last step that failed, or null */
    bool has_bad_cost;
};

static bool has_lifted(const struct generator *generator)
{
    return generator->unit.sites.count || generator->survey->has_streams;
}

/* The host's code takes longest, and the widest kernels next. */
struct lifting *lift_start(struct build *build, const struct survey *survey)
{
    struct lifting *lifting = NEW(build->arena, struct lifting);
    struct generator *generator = &lifting->generator;
    *generator = (struct generator){.build = build, .survey = survey, .jobs.build = build};
    if (survey->sites.count || survey->watching.count || survey->has_streams)
        generator->unit = unit_of(build, survey);
    if ((!has_lifted(generator) && !survey->watching.count) || !generator_open(generator))
        return lifting;
    lifting->host = generate_host(generator);
    jobs_start(&generator->jobs, 1);
    if (!generator->unit.sites.count)
        return lifting;
    for (int isa = YOKE_ISA_COUNT - 1; isa >= 0; isa--)
        if (generator->unit.isas[isa])
            lifting->kernels[isa] = generate_kernels(generator, isa);
    struct command naming = host_compiler(&build->options, ROLE(MACHINE));
    naming.output = scratch_file(build, ".txt");
    command_add(&naming, "-print-prog-name=ld", NULL);
    lifting->naming = jobs_add(&generator->jobs, naming);
    jobs_start(&generator->jobs, 1);
    generate_extras(generator);
    return lifting;
}

static bool is_built(struct lifting *lifting, struct part part)
{
    jobs_finish(&lifting->generator.jobs);
    if (part.job && part.job->has_succeeded)
        return true;
    lifting->log =
        part.job ? read_text(lifting->generator.build, part.job->command.errors, NULL) : NULL;
    return false;
}

static void warn_of_failure(const struct lifting *lifting, const char *outcome)
{
    const char *error = lifting->log ? strstr(lifting->log, "error") : NULL;
    error = error ? error : "yoke's headers or a scratch file could not be used";
    if (!process_interruption())
        say("warning: the loops of '%s' %s, since their generated code did not build: %.*s",
            lifting->generator.survey->source->word, outcome, (int)strcspn(error, "\n"), error);
}

/* cc first sees the expression of a `#pragma yoke cost` in the host's code, on that line. */
static bool blame_costs(struct lifting *lifting)
{
    const struct unit *unit = &lifting->generator.unit;
    for (int i = 0; lifting->log && i < unit->sites.count; i++) {
        const struct site *site = unit->sites.items[i];
        const char *place =
            arena_format(unit->arena, "%s:%d:", basename(site->file), site->cost_line);
        const char *line = site->cost ? strstr(lifting->log, place) : NULL,
                   *error = line ? strstr(line, "error: ") : NULL;
        if (error)
            fprintf(stderr, "%s:%d:1: %.*s, in '#pragma yoke cost'\n", site->file, site->cost_line,
                    (int)strcspn(error, "\n"), error);
        lifting->has_bad_cost |= error != NULL;
    }
    return lifting->has_bad_cost;
}

/* Watched copies repeat much of the file, so they are the likeliest part to fail. */
static bool finish_host(struct lifting *lifting)
{
    struct generator *generator = &lifting->generator;
    if (is_built(lifting, lifting->host))
        return true;
    if (!lifting->host.job || blame_costs(lifting) || !generator->unit.watching.count ||
        !has_lifted(generator) || process_interruption())
        return false;
    warn_of_failure(lifting, "move their data in every launch");
    generator->unit.watching.count = 0;
    lifting->host = generate_host(generator);
    return is_built(lifting, lifting->host);
}

/* cc itself may crash on one instruction set's kernels. The others still serve. */
static bool finish_kernels(struct lifting *lifting)
{
    struct unit *unit = &lifting->generator.unit;
    struct part *scalar = &lifting->kernels[YOKE_ISA_SCALAR];
    if (!unit->sites.count)
        return true;
    if (!is_built(lifting, *scalar))
        return false;
    bool has_dropped = false;
    for (enum yoke_isa isa = 0; isa < YOKE_ISA_COUNT; isa++) {
        if (!unit->isas[isa] || is_built(lifting, lifting->kernels[isa]))
            continue;
        warn_of_failure(lifting, arena_format(unit->arena, "get no %s kernels", ISA_NAMES[isa]));
        unit->isas[isa] = false;
        has_dropped = true;
    }
    if (has_dropped) /* the tables name them */
        *scalar = generate_kernels(&lifting->generator, YOKE_ISA_SCALAR);
    return is_built(lifting, *scalar);
}

/* cc's linker is run directly, since sanitizers, OpenMP and mpicc would each add their library to
 * a partial link, and gcc's linker plug-in would warn of the sections that `target` leaves. */
static bool join_parts(struct lifting *lifting, const char *joined)
{
    struct build *build = lifting->generator.build;
    if (!lifting->naming) {
        size_t bytes;
        const char *only = read_text(build, lifting->host.object, &bytes);
        return only && file_write(joined, only, bytes);
    }
    const char *linker = is_built(lifting, (struct part){.job = lifting->naming})
                             ? read_text(build, lifting->naming->command.output, NULL)
                             : NULL;
    if (!linker)
        return false;
    struct command join = {.arena = build->arena, .errors = scratch_file(build, ".log")};
    command_add(&join, arena_copy(build->arena, linker, strcspn(linker, "\n")), "-r", "-o", joined,
                NULL);
    for (enum yoke_isa isa = 0; isa < YOKE_ISA_COUNT; isa++)
        if (lifting->generator.unit.isas[isa])
            command_add(&join, lifting->kernels[isa].object, NULL);
    command_add(&join, lifting->host.object, NULL);
    bool is_joined = command_run(&join) == 0;
    lifting->log = read_text(build, join.errors, NULL);
    return is_joined;
}

/* A rename leaves cc's object whole if the disk is full, and spares a cache's hard link to it. */
static bool replace_object(struct lifting *lifting, const char *object)
{
    struct build *build = lifting->generator.build;
    if (!is_ordinary_file(object)) /* such as /dev/null */
        return true;
    const char *joined = arena_format(build->arena, "%.*s.%s.o", (int)(basename(object) - object),
                                      object, basename(build->scratch));
    bool replaced = join_parts(lifting, joined) && rename(joined, object) == 0;
    if (!replaced)
        unlink(joined);
    return replaced;
}

void lift_abandon(struct lifting *lifting)
{
    jobs_abandon(&lifting->generator.jobs);
}

bool lift_finish(struct lifting *lifting, const char *object)
{
    const struct generator *generator = &lifting->generator;
    const struct options *options = &generator->build->options;
    if (options->explain)
        print_remarks(generator->survey->sites, stderr);
    bool lifted =
        finish_host(lifting) && finish_kernels(lifting) && replace_object(lifting, object);
    if (generator->survey->is_misused || lifting->has_bad_cost) {
        if (is_ordinary_file(object))
            unlink(object);
        return false;
    }
    if (!lifted &&
        (has_lifted(generator) || (generator->unit.watching.count && options->watch == WATCH_ALL)))
        warn_of_failure(lifting, "stay as written");
    return !generator->unwritable;
}
